"""Plans the steps that bring the loops of a contraction into the order of a register tile."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from affine_lsp.ir.affine import constant, divide
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.settings import MachineSettings
from affine_lsp.transforms.cost.outline import Compute
from affine_lsp.transforms.search.focus import Focus, costly_focuses
from affine_lsp.transforms.search.tile_shapes import Shape, TileSize, shapes_of
from affine_lsp.transforms.steps.interchange import INTERCHANGE
from affine_lsp.transforms.steps.peel import PEEL
from affine_lsp.transforms.steps.plans import PLANNING_ERRORS, Plan
from affine_lsp.transforms.steps.split import SPLIT, SplitPoint
from affine_lsp.transforms.steps.tile import TILE


@dataclass(frozen=True)
class RegisterTile:
    """Describes a plan that puts the lanes right around the reductions.

    Other steps follow on its text.
    """

    focus: Focus  # It is of the original nest.
    shape: Shape
    plan: Plan
    leaves_rows: bool  # The rows past the last whole tile have a nest of their own, which stays.


def _leaves_rows(focus: Focus, shape: Shape) -> bool:
    """Tells whether there may be too few rows to repay the tiles, as in a product with a vector.

    Even one row does where the loops as written can be vectorized in no order.
    """
    loop, outline = focus.loops[shape.row_level], focus.outlines[shape.row_level]
    lane_loop = focus.outlines[shape.lane_level]
    moves = any(each.counter in outline.bounded_by for each in focus.outlines)
    is_triangle = moves or outline.counter in lane_loop.bounded_by
    has_plain_bounds = len(loop.lower) == len(loop.upper) == 1
    ops = (op for op in focus.outlines[0].body if isinstance(op, Compute))
    is_stuck = shape.needs_packing or focus.carrying_depth
    is_slow = is_stuck and not all(op.price.is_associative for op in ops)
    return has_plain_bounds and not (outline.is_constant or is_triangle or is_slow)


def _with_whole_rows(focus: Focus, shape: Shape) -> Focus:
    """Splits off the other rows, and lets them walk along the lanes if the operands do."""
    loop = focus.loops[shape.row_level]
    (lower,), (upper,) = loop.lower, loop.upper
    end = upper - divide("mod", upper - lower, constant(shape.rows))
    result = focus.then(shape.row_level, SPLIT(SplitPoint("", end)))
    if shape.needs_packing or focus.carrying_depth or not 0 < shape.lane_level < shape.row_level:
        return result
    scop, depth = result.plan.scop, shape.row_level - shape.lane_level
    order = (*(k for k in range(shape.row_level + 1) if k != depth), depth)
    rest = scop.nodes[result.loops[shape.row_level].end :]
    if not rest or not isinstance(rest[0], Loop):
        return result
    return Focus(result.plan.then(rest[0], INTERCHANGE(order)), result.anchor)


def _plan(focus: Focus, shape: Shape) -> Plan:
    """Raises one of `PLANNING_ERRORS`."""
    lane_loop, order = focus.outlines[shape.lane_level], shape.order
    lane_handle, top = focus.handle(shape.lane_level), max(order)
    is_one_tile = lane_loop.is_constant and lane_loop.trips < 2 * shape.lanes
    if is_one_tile:
        order = (*shape.outer, *shape.inner, shape.row_level, shape.lane_level, *shape.reductions)
    fixed = focus.carrying_depth  # Loops with `iter_args` stay the innermost, with all beside them.
    depths = [top - level for level in order if level >= fixed]
    while depths and depths[0] == 0:  # The outermost loop stays, so the step starts further in.
        depths = [depth - 1 for depth in depths[1:]]
    result = focus.made_perfect(top + 1, fixed)
    if _leaves_rows(focus, shape):
        result = _with_whole_rows(result, shape).made_perfect(top + 1, fixed)
    if depths:
        result = result.then(fixed + len(depths) - 1, INTERCHANGE(tuple(depths)))
    if is_one_tile:
        return result.plan
    level = result.level_of(lane_handle)
    extent = trip_count(result.loops[level])
    result = result.then(level, TILE((shape.lanes, *[1] * (len(shape.inner) + 1))))
    if extent is not None and extent % shape.lanes:
        result = result.then(level + 1, PEEL(None))
    return result.plan


def _proven_tiles(focus: Focus, size: TileSize, machine: MachineSettings) -> Iterator[RegisterTile]:
    for shape in shapes_of(focus, size, machine)[:2]:
        with suppress(*PLANNING_ERRORS):
            plan = _plan(focus, shape)
            if plan.last is None or plan.is_proven:
                yield RegisterTile(focus, shape, plan, _leaves_rows(focus, shape))
                return


@lru_cache(maxsize=64)
def register_tiles_for(
    scop: Scop, size: TileSize, machine: MachineSettings
) -> tuple[RegisterTile, ...]:
    """Returns the best proven plan for each costly contraction in the nest, the costliest first."""
    focuses = (focus for focus in costly_focuses(scop) if len(focus.loops) > 2)
    return tuple(tile for focus in focuses for tile in _proven_tiles(focus, size, machine))
