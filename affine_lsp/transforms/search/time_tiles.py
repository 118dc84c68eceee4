"""Tiles a stencil in time, so that some rows take several steps while they are in the cache."""

from collections.abc import Iterator

from affine_lsp.transforms.cost.outline import Transfer, walk_outline
from affine_lsp.transforms.search.focus import Focus
from affine_lsp.transforms.steps.nesting import NotApplicable, inner_loops
from affine_lsp.transforms.steps.skew import SKEW
from affine_lsp.transforms.steps.tile import TILE

_STEPS_IN_A_TILE = (8, 4)
# With one row in a tile, LLVM's tests for overlap would span the time steps, and so always fail.
_ROWS_IN_A_TILE = 4
_POINTS_IN_A_TILE = 1024  # For a stencil of one dimension.
_MAX_SKEW = 6


def time_tilings_of(focus: Focus) -> Iterator[tuple[int, int]]:
    """Yields the level of a loop that repeats one sweep over the same cells, and a tile size."""
    if any(loop.step.const != 1 or loop.is_parallel for loop in focus.loops):
        return
    for level, (loop, outline) in list(enumerate(zip(focus.loops, focus.outlines)))[1:]:
        sweep = focus.outlines[level - 1]
        stores = [op for op in walk_outline(sweep.body) if isinstance(op, Transfer) and op.writes]
        repeats = not any(
            each.cell.follows(outline.counter) for each in (*stores, *focus.transfers)
        )
        moves = any(store.cell.follows(sweep.counter) for store in focus.stores)
        if repeats and moves and len(inner_loops(focus.plan.scop, loop)) == 1:
            yield from ((level, steps) for steps in _STEPS_IN_A_TILE if outline.trips >= steps)


def tiled_in_time(focus: Focus, level: int, steps: int) -> Focus:
    """Takes the least skew that lets no dependence run backwards between the tiles."""
    sizes = (steps, _ROWS_IN_A_TILE if level > 1 else _POINTS_IN_A_TILE)
    for skew in range(1, _MAX_SKEW + 1):
        result = focus.then(level, SKEW(skew)).then(level, TILE(sizes))
        if result.plan.is_proven:
            return result
    raise NotApplicable("no small skew makes the tiles legal")
