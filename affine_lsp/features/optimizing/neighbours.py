"""Finds the nests around a contraction, such as a fill and a bias, that can join its tiles."""

from collections.abc import Sequence
from itertools import combinations
from math import prod

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.loops.locating import part_of
from affine_lsp.features.optimizing.trials import Trial
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Op, Value
from affine_lsp.transforms.cost.outline import Compute, size_of, walk_outline
from affine_lsp.transforms.cost.outlining import outline_of
from affine_lsp.transforms.search.tuning import tilings_of
from affine_lsp.transforms.steps.attempts import region_of_loop
from affine_lsp.transforms.steps.fuse import FUSE
from affine_lsp.transforms.steps.paths import LoopPath
from affine_lsp.transforms.work import work

_FEW_TERMS = 128  # Beside a longer sum, two more passes over the result cost too little to matter.
_FEW_OPS = 10
_MAX_FUSIONS = 8
_REACH = 8  # The ops, such as allocations, that may stand between two nests.


def has_short_sums(nest: Op) -> bool:
    """Tells whether the nest is a contraction that adds few terms to each cell in memory."""
    tiles = [each.tile for each in tilings_of(nest) if not each.tile.focus.carrying_depth]
    terms = (prod(each.focus.outlines[k].trips for k in each.shape.reductions) for each in tiles)
    return any(count <= _FEW_TERMS for count in terms)


def _memrefs(nest: Op, effect: Effect) -> set[Value]:
    position = int(effect is Effect.STORE)
    return {op.uses[position].value for op in nest.walk() if effect_of(op) is effect}


def _is_cheap(nest: Op) -> bool:
    outline = outline_of(region_of_loop(nest).scop)
    ops = (op for op in walk_outline(outline) if isinstance(op, Compute))
    return size_of(outline) <= _FEW_OPS and all(op.price.vectorizes for op in ops)


def _neighbour(nest: Op, direction: int, effect: Effect) -> Op | None:
    """Returns the next nest that way, if it is cheap and has that effect on this one's result."""
    for _, op in zip(range(_REACH), nest.block.neighbours(nest, direction)):
        if is_affine_loop(op):
            shares = _memrefs(op, effect) & _memrefs(nest, Effect.STORE)
            return op if shares and _is_cheap(op) else None
    return None


def cheap_neighbours(nest: Op) -> tuple[Op, Op]:
    """Returns the nest that starts the sums and the one that uses them, or else the nest twice."""
    start, end = _neighbour(nest, -1, Effect.STORE), _neighbour(nest, 1, Effect.LOAD)
    return (start, end) if start and end else (nest, nest)


def _first_siblings(loops: Sequence[Op]) -> tuple[Op, Op] | None:
    return next(((a, b) for a, b in combinations(loops, 2) if a.block is b.block), None)


def _work_of(trial: Trial) -> int:
    scops = (region_of_loop(nest).scop for nest in trial.nests())
    return sum(work(scop, scop.roots) for scop in scops)


def fuse_all(trial: Trial) -> None:
    """Fuses the trial's nests, and then the loops inside them. Raises `EditRefused`."""
    work_before = _work_of(trial)
    for _ in range(_MAX_FUSIONS):
        if (pair := _first_siblings(trial.loops())) is None:
            return
        producer, consumer = pair
        step = FUSE((LoopPath((part_of(producer),)),))
        trial.take(consumer, step, "brings the start and the use of each sum together", producer)
        if _work_of(trial) > work_before:
            raise EditRefused("the fusion would compute some sums again")
