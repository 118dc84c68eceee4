"""Cuts a nest into tiles for threads, where they cannot simply share its outermost loop.

- That loop is parallel, but its iterations grow or shrink: they share one band after another.
- Only the loop inside it is parallel: each takes a block of columns through all the rows.
- No loop is parallel: a tile needs only those above it and to its left, so they share a diagonal.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from math import ceil, prod

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.transforms.search.focus import Focus, costly_focuses
from affine_lsp.transforms.steps.interchange import INTERCHANGE, SWAP
from affine_lsp.transforms.steps.nesting import NotApplicable, inner_loops, perfect_band
from affine_lsp.transforms.steps.parallelize import PARALLELIZE
from affine_lsp.transforms.steps.plans import PLANNING_ERRORS, Plan, empty_plan
from affine_lsp.transforms.steps.skew import SKEW
from affine_lsp.transforms.steps.tile import TILE

_TILE_SIDE = 128  # In values of the loop's variable, whatever its step.
_MIN_TILES = 6  # Along each side. The first and the last diagonals leave threads idle.
_TILES_PER_FORK = 2  # A cheaper tile does not repay moving its edges from core to core.
_SKEWS = (0, 1, 2)
_BLOCK_UNIT = 16  # In iterations. Blocks then hold whole vectors, and seldom share a cache line.
_LEAST_BLOCK = 64
_MAX_BANDS = 8


def _first_proven(attempts: Iterable[Callable[[], Plan]]) -> Plan | None:
    for attempt in attempts:
        with suppress(*PLANNING_ERRORS):
            if (plan := attempt()).is_proven:
                return plan
    return None


def _by_columns(focus: Focus, level: int, threads: int) -> Plan:
    size = ceil(focus.outlines[level - 1].trips / threads / _BLOCK_UNIT) * _BLOCK_UNIT
    blocks = focus.then(level - 1, TILE((size,))).then(level + 1, INTERCHANGE(SWAP))
    return blocks.then(level + 1, PARALLELIZE(None)).plan


def _sums_columns(focus: Focus, level: int) -> bool:
    """A nest that only stores to whole rows waits for memory, and blocks would make that worse."""
    rows = focus.outlines[level].counter
    is_rectangle = rows not in focus.outlines[level - 1].bounded_by
    return is_rectangle and not all(store.cell.follows(rows) for store in focus.stores)


def column_plan(scop: Scop, threads: int, forks: int) -> Plan | None:
    """Returns a proven plan that starts the threads at most `forks` times, if there is one."""
    return _first_proven(
        partial(_by_columns, focus, level, threads)
        for focus in costly_focuses(scop)[:1]
        for level in range(len(focus.loops) - 1, 0, -1)
        if focus.outlines[level - 1].trips >= threads * _LEAST_BLOCK
        and prod(outer.trips for outer in focus.outlines[level + 1 :]) <= forks
        and _sums_columns(focus, level)
    )


def _is_triangular(scop: Scop, loop: Loop) -> bool:
    """Tells whether just one end of some inner loop moves with the loop."""

    def moves(bounds: Iterable[Expr]) -> bool:
        return any(loop.variable in bound.variables() for bound in bounds)

    inner = (node for node in scop.nodes_in(loop.body) if isinstance(node, Loop))
    return any(moves(each.lower) != moves(each.upper) for each in inner)


def _root(scop: Scop) -> Loop:
    return scop.loop(scop.roots[0])


def _by_bands(scop: Scop, size: int) -> Plan:
    tiled = empty_plan(scop).then(_root(scop), TILE((size,)))
    points = inner_loops(tiled.scop, _root(tiled.scop))
    if len(points) != 1:
        raise NotApplicable("a band is not one loop")
    return tiled.then(points[0], PARALLELIZE(None))


def triangle_plan(scop: Scop, threads: int, forks: int) -> Plan | None:
    """Shares a triangle band by band. OpenMP gives each thread one range, so one would get most."""
    loop = _root(scop)
    trips = trip_count(loop) or 0
    bands = min(forks, _MAX_BANDS, trips // (2 * threads))
    if bands < 2 or not _is_triangular(scop, loop):
        return None
    return _first_proven([partial(_by_bands, scop, ceil(trips / bands / threads) * threads)])


def _is_worth_tiling(focus: Focus, level: int) -> bool:
    pair = list(zip(focus.loops, focus.outlines))[level - 1 : level + 1]
    return len(perfect_band(focus.plan.scop, focus.loops[level])) > 1 and all(
        outline.trips * loop.step.const >= _MIN_TILES * _TILE_SIDE and _tile_size(loop) > 1
        for loop, outline in pair
    )


def _tile_size(loop: Loop) -> int:
    return _TILE_SIDE // loop.step.const


def _tile_count(focus: Focus, level: int) -> float:
    """Counts the tiles that the whole nest would run."""
    sizes = (_tile_size(loop) for loop in focus.loops[level - 1 : level + 1])
    return prod(outline.trips for outline in focus.outlines[level - 1 :]) / prod(sizes)


def _by_diagonals(focus: Focus, level: int, skew: int) -> Plan:
    outer, inner = focus.loops[level], focus.loops[level - 1]
    side = _tile_size(outer) * outer.step.const  # Skewing the tiles needs square ones.
    skewed = focus.then(level, SKEW(skew)) if skew else focus
    tiled = skewed.then(level, TILE((_tile_size(outer), max(side // inner.step.const, 1))))
    tiles = level + 2
    diagonals = tiled.then(tiles, SKEW(1)).then(tiles, INTERCHANGE(SWAP))
    return diagonals.then(tiles - 1, PARALLELIZE(None)).plan


def wavefront_plan(scop: Scop, forks: int) -> Plan | None:
    """Returns a proven plan for the costliest loops of the nest, if there is one."""
    return _first_proven(
        partial(_by_diagonals, focus, level, skew)
        for focus in costly_focuses(scop)[:1]
        for level in range(len(focus.loops) - 1, 0, -1)
        if _is_worth_tiling(focus, level) and _tile_count(focus, level) <= forks * _TILES_PER_FORK
        for skew in _SKEWS
    )
