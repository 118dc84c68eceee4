"""Reshapes triangular nests, such as factorizations and dynamic programs, for further steps.

Their loops cannot be distributed, and an inner loop's length changes with an outer one. So no
interchange or jam applies to them as they are written.
"""

from collections.abc import Iterator

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.polyhedral.scop import Loop
from affine_lsp.transforms.search.focus import Focus
from affine_lsp.transforms.steps.interchange import INTERCHANGE, SWAP
from affine_lsp.transforms.steps.nesting import NotApplicable, perfect_band
from affine_lsp.transforms.steps.peel import PEEL
from affine_lsp.transforms.steps.sink import SINK
from affine_lsp.transforms.steps.split import SPLIT, SplitPoint
from affine_lsp.transforms.steps.tile import TILE

_BLOCK_SIZES = ((8, 6, 7, 5), (3,))  # The first of each that divides the trips, or else the first.
_MIN_BLOCKS = 8


def can_gain_by_sinking(focus: Focus) -> bool:
    """Tells whether the ops beside a reduction keep out the loop that walks along all rows."""
    if len(focus.loops) < 2 or len(perfect_band(focus.plan.scop, focus.loops[1])) > 1:
        return False
    inner, outer = focus.outlines[:2]
    is_reduction = all(not store.cell.follows(inner.counter) for store in focus.stores)
    walks_rows = all(each.cell.stride(outer.counter) in (0, 1) for each in focus.transfers)
    return is_reduction and walks_rows and not focus.buries_parallel_loop(SWAP)


def with_reduction_outside(focus: Focus) -> Focus:
    """Swaps the two innermost loops, and finishes each cell once its last term is in."""
    swapped = focus.then(1, SINK("last")).then(1, INTERCHANGE(SWAP))
    return swapped.then(0, PEEL(None))


def _ragged_loops(focus: Focus, level: int) -> list[int]:
    """Returns the levels of the loops inside that one whose bounds move with it."""
    variable = focus.loops[level].variable
    return [
        inner
        for inner, loop in enumerate(focus.loops[:level])
        if any(variable in bound.variables() for bound in (*loop.lower, *loop.upper))
    ]


def blockings_of(focus: Focus) -> Iterator[tuple[int, int]]:
    """Yields the level of each loop that one ragged loop keeps from a jam, with a block size."""
    if any(loop.step.const != 1 for loop in focus.loops):
        return
    for level, (loop, outline) in enumerate(zip(focus.loops, focus.outlines)):
        has_own_cells = all(
            store.cell.follows(outline.counter) or store.cell.array.is_register
            for store in focus.stores
        )
        if not has_own_cells or len(_ragged_loops(focus, level)) != 1:
            continue
        trips = trip_count(loop)
        for sizes in _BLOCK_SIZES:
            size = next((each for each in sizes if trips and not trips % each), sizes[0])
            if outline.trips >= _MIN_BLOCKS * size:
                yield level, size


def _shared_end(ragged: Loop, block: Loop, start: Expr, size: int) -> Expr:
    """Returns where the range ends, or starts, that all iterations of the block have in common."""
    moving = [
        (bound, is_upper)
        for bounds, is_upper in ((ragged.lower, False), (ragged.upper, True))
        for bound in bounds
        if block.variable in bound.terms
    ]
    if len(moving) != 1:
        raise NotApplicable("{} has no single bound that moves", ragged)
    ((bound, is_upper),) = moving
    grows = bound.terms[block.variable] > 0
    tightest = start if grows == is_upper else start + (size - 1)
    return bound + (tightest - block.variable.expr) * bound.terms[block.variable]


def with_rectangular_blocks(focus: Focus, level: int, size: int) -> Focus:
    """Cuts a loop into blocks, and gives what a block's iterations have in common its own nest."""
    tiled = focus.then(level, TILE((size,)))
    if len(tiled.loops) > len(focus.loops) and trip_count(tiled.loops[level]) != size:
        tiled = tiled.then(level + 1, PEEL(None))
    if len(tiled.loops) != len(focus.loops) + 1:
        raise NotApplicable("the range is too short for several blocks")
    (inner,) = _ragged_loops(focus, level)
    block, tiles = tiled.loops[level : level + 2]
    point = _shared_end(tiled.loops[inner], block, tiles.variable.expr, size)
    result = tiled.then(inner, SPLIT(SplitPoint("", point)))
    for around in range(inner + 1, level + 1):
        result = result.distributed(around)
    return result
