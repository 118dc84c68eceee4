"""Writes vector ops where a compiler would stay with scalars, for fear of a dependence.

One case is a loop that reads a fixed cell of the row that it writes. The compiler tests at run time
whether the two ranges overlap, and they do. The other is an outer loop along the rows, which a
compiler vectorizes only if it knows that the buffers are distinct.
"""

from collections.abc import Iterator
from contextlib import suppress

from affine_lsp.editing.checking import EditRefused
from affine_lsp.editing.expressions import print_expr
from affine_lsp.features.loops.locating import op_at_path, planned_paths
from affine_lsp.features.optimizing.trials import (
    Trial,
    bottom_up,
    cost_of_loop,
    holds_no_loop,
    name_of,
)
from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.compose import compose
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Indexing, Op
from affine_lsp.settings import MachineSettings
from affine_lsp.transforms.cost.outline import Repeat, Transfer, walk_outline
from affine_lsp.transforms.cost.outlining import outline_of
from affine_lsp.transforms.search.tile_shapes import widest_vector
from affine_lsp.transforms.steps.attempts import region_of_loop
from affine_lsp.transforms.steps.plans import Plan
from affine_lsp.transforms.steps.split import SPLIT
from affine_lsp.transforms.steps.unroll_jam import UNROLL_JAM
from affine_lsp.transforms.steps.vectorize import VECTORIZE
from affine_lsp.transforms.work import run_count

_VECTORS_SIDE_BY_SIDE = 2  # One alone would wait for its own results.
_MIN_VECTORS = 4  # A shorter loop spends too much of its time in the scalar rest.


def _subscripts(loop: Op, effect: Effect) -> Iterator[tuple[object, list[Expr]]]:
    """Yields the memref and the subscripts of each load, or of each store, in the loop's body."""
    for op in loop.body.ops:
        if effect_of(op) is effect and isinstance(op.data, Indexing):
            cell = op.data.references[0]
            yield cell.memref.value, list(map(compose, cell.exprs))


def _meeting_points(loop: Op) -> list[Expr]:
    """Returns the iterations in which the loop would store to a fixed cell that it reads."""
    counter = loop.body.arguments[0]
    return [
        read[-1] - (written[-1] - counter.expr)
        for memref, written in _subscripts(loop, Effect.STORE)
        if written and written[-1].terms.get(counter) == 1
        for other, read in _subscripts(loop, Effect.LOAD)
        if other is memref and read[:-1] == written[:-1] and counter not in read[-1].variables()
    ]


def _lanes_for(loop: Op, least_gain: float) -> int:
    """Returns 1 for a loop that is too short or too cheap, or that is none of this module's."""
    if not holds_no_loop(loop) or not _meeting_points(loop):
        return 1
    machine = loop.scope.document.settings.machine
    cost = cost_of_loop(loop)
    if not cost.inner_loops or cost.compute * run_count(loop) <= least_gain:
        return 1
    outline = cost.inner_loops[0].loop
    transfers = [op for op in walk_outline(outline.body) if isinstance(op, Transfer)]
    lanes = widest_vector(machine.vector_bytes / max(t.cell.array.element_bytes for t in transfers))
    is_scalar = all(each.lanes == 1 for each in transfers)
    return lanes if is_scalar and outline.trips >= _MIN_VECTORS * lanes else 1


def vectorize_loop(trial: Trial, loop: Op, lanes: int) -> None:
    trial.take(loop, VECTORIZE(lanes), f"runs {name_of(loop)} in {lanes} lanes")


def _split_and_vectorize(trial: Trial, loop: Op, lanes: int) -> None:
    """The iteration that changes the cell ends the first part, whose vectors read it before."""
    position, name = trial.loops().index(loop), name_of(loop)
    point = SPLIT.takes.parse(print_expr(_meeting_points(loop)[0] + 1))
    trial.take(loop, SPLIT(point), f"ends a first part of {name} where it stores what it reads")
    for part in (position + 1, position):
        for each in trial.loops()[part : part + 1]:
            vectorize_loop(trial, each, lanes)


def vectorize_within_rows(trial: Trial, least_gain: float) -> None:
    """Raises `EditRefused` if a split turns out to be of no use."""
    for loop in bottom_up(lambda: [op for op in trial.loops() if _lanes_for(op, least_gain) > 1]):
        lanes = _lanes_for(loop, least_gain)
        with suppress(EditRefused):
            vectorize_loop(trial, loop, lanes)
            continue
        _split_and_vectorize(trial, loop, lanes)


def lanes_in_place_of_jam(plan: Plan, machine: MachineSettings) -> int:
    """Returns the lanes that can stand in for the plan's one jam, or 1 if it is not along rows."""
    jams = [move for move in plan.moves if move.step.kind is UNROLL_JAM]
    if jams != [plan.last]:
        return 1
    (move,) = jams
    loops = (op for op in walk_outline(outline_of(move.before.scop)) if isinstance(op, Repeat))
    loop = next(each for each in loops if each.counter == move.loop.variable)
    cells = [op.cell for op in walk_outline(loop.body) if isinstance(op, Transfer)]
    strides = {cell.stride(loop.counter) for cell in cells if not cell.array.is_register}
    widest = max(cell.array.element_bytes for cell in cells)
    lanes = widest_vector(_VECTORS_SIDE_BY_SIDE * machine.vector_bytes / widest)
    return lanes if strides - {0} == {1} and loop.trips >= _MIN_VECTORS * lanes else 1


def follow_with_vectors(trial: Trial, nest: Op, plan: Plan, lanes: int) -> None:
    """Takes the plan, with `vectorize` for its last step. Raises `EditRefused`."""
    assert plan.last
    path = planned_paths(region_of_loop(nest), plan.last.before)[plan.last.loop.number]
    trial.follow(nest, plan.last.before)
    loop = op_at_path(trial.document, path)
    assert loop
    vectorize_loop(trial, loop, lanes)
