"""Plans a contraction, such as a matrix product or a convolution, as tiles in vector registers.

A tile has the iterations of one loop in the *lanes* of its vectors, and a few iterations of another
for its *rows*. Each vector that is loaded then serves all rows, and the sums stay in registers
for the whole reduction. Every cell still gets its terms in the old order.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, prod

from affine_lsp.ir.memory.control import trip_count
from affine_lsp.polyhedral.scop import Scop
from affine_lsp.settings import MachineSettings
from affine_lsp.transforms.cost.outline import Compute, Guard, Repeat, Transfer, size_of
from affine_lsp.transforms.search.focus import Focus, costly_focuses
from affine_lsp.transforms.steps.interchange import INTERCHANGE
from affine_lsp.transforms.steps.peel import PEEL
from affine_lsp.transforms.steps.plans import PLANNING_ERRORS, Plan
from affine_lsp.transforms.steps.tile import TILE

VECTORS_IN_A_ROW = 4  # Four rows of these fill the registers of the smallest common machines.
_ROWS = (4, 5, 6, 7, 3)  # The first that divides the trips is taken, or else the first.
_MAX_BODY = 16  # The ops of one row.
_MIN_TERMS = 8  # A shorter reduction does not repay loading and storing the tile.
_MIN_REUSE = 8  # A packed cell has to be read this many times.
_ADD_LATENCY = 4
_PACKING_CYCLES = 1.5  # For each cell that is copied against the grain.


@dataclass(frozen=True, order=True)
class Shape:
    """How the loops around one accumulation make a tile. Loops go by their level in the focus."""

    cycles: float  # A rough estimate, which only ranks the shapes of one nest.
    lane_level: int
    row_level: int
    lanes: int
    rows: int
    outer: tuple[int, ...]  # These loops move a vector operand, and stay around the tiles.
    inner: tuple[int, ...]  # These stand between the tiles and the rows.
    reductions: tuple[int, ...]
    needs_packing: tuple[int, ...]  # These statements do not walk along the lanes.
    may_pack: tuple[int, ...]  # These do, but in short pieces that lie far apart.

    @property
    def order(self) -> tuple[int, ...]:
        """The levels from the outermost inwards, before the loop of the lanes is tiled."""
        return (*self.outer, self.lane_level, *self.inner, self.row_level, *self.reductions)


@dataclass(frozen=True)
class RegisterTile:
    """A plan that puts the lanes right around the reductions. Other steps follow on its text."""

    focus: Focus  # It is of the original nest.
    shape: Shape
    plan: Plan


def _lanes_for(loop: Repeat, element_bytes: int, machine: MachineSettings) -> int:
    """Prefers a number that leaves no partial tile."""
    per_vector = max(machine.vector_bytes // element_bytes, 1)
    usual = per_vector * VECTORS_IN_A_ROW
    if not loop.is_constant:
        return usual
    if loop.trips <= usual * 1.5:
        return int(loop.trips)
    near = (usual + per_vector * k for k in (0, 2, 1, -1))
    return next((lanes for lanes in near if not loop.trips % lanes), usual)


def _rows_for(loop: Repeat) -> int:
    dividing = (rows for rows in _ROWS if loop.is_constant and not loop.trips % rows)
    return next(dividing, min(_ROWS[0], int(loop.trips)))


def _accumulator(focus: Focus) -> Transfer | None:
    """Returns the one store of a short and plain body, if the body also loads that cell."""
    body = focus.outlines[0].body
    if len(focus.stores) != 1 or size_of(body) > _MAX_BODY or focus.is_vectorized:
        return None
    if any(
        isinstance(op, Guard) or (type(op) is Compute and not op.price.vectorizes) for op in body
    ):
        return None
    if any(each.cell.irregular or each.cell.array.is_register for each in focus.transfers):
        return None
    (store,) = focus.stores
    same_array = [each for each in focus.transfers if each.cell.array is store.cell.array]
    is_updated = len(same_array) > 1 and all(each.cell == store.cell for each in same_array)
    return store if is_updated else None


def _band(focus: Focus, store: Transfer, top: int) -> list[int]:
    """Returns the levels up to `top` from the outermost inwards, and any reductions right above."""
    loops = focus.outlines
    while top + 1 < len(loops) and not store.cell.follows(loops[top + 1].counter):
        terms = (loop.trips for loop in loops[: top + 1] if not store.cell.follows(loop.counter))
        if prod(terms) >= _MIN_TERMS:
            break
        top += 1
    return list(range(top, -1, -1))


def _cells_of(transfer: Transfer, loops: Sequence[Repeat]) -> float:
    return prod(loop.trips for loop in loops if transfer.cell.follows(loop.counter))


def _shape(
    focus: Focus, store: Transfer, lane_level: int, row_level: int, machine: MachineSettings
) -> Shape | None:
    loops = focus.outlines
    lane_loop, row_loop = loops[lane_level], loops[row_level]
    moving = [each for each in focus.transfers if each.cell.follows(lane_loop.counter)]
    operands = [each for each in moving if each.cell != store.cell]
    if not operands or any(each.cell.follows(row_loop.counter) for each in operands):
        return None
    band = [k for k in _band(focus, store, max(lane_level, row_level)) if k != lane_level]
    reductions = [
        k for k in band if not store.cell.follows(loops[k].counter) and loops[k].trips > 1
    ]
    others = [k for k in band if k != row_level and k not in reductions]
    outer = [k for k in others if any(each.cell.follows(loops[k].counter) for each in operands)]
    inner = [k for k in others if k not in outer]
    terms = prod(loops[k].trips for k in reductions)
    reuse = prod(loops[k].trips for k in (*inner, row_level))
    tiled = {lane_loop.counter, row_loop.counter}
    if terms < _MIN_TERMS or any(tiled & loops[k].bounded_by for k in (*reductions, *others)):
        return None
    strided = [each for each in moving if each.cell.stride(lane_loop.counter) != 1]
    if strided and reuse < _MIN_REUSE:
        return None

    ops = [op for op in loops[0].body if isinstance(op, Compute)]
    element_bytes = max(op.bytes for op in ops if op.price.throughput)
    lanes, rows = _lanes_for(lane_loop, element_bytes, machine), _rows_for(row_loop)
    if lanes * element_bytes < machine.vector_bytes or lanes > lane_loop.trips:
        return None
    # A partial vector costs as much as a whole one, on machines with twice the width too.
    vectors = 2 * ceil(lanes * element_bytes / machine.vector_bytes / 2)
    per_term = max(rows * vectors * sum(op.price.throughput for op in ops), _ADD_LATENCY)
    cycles = prod(loop.trips for loop in loops) / (lanes * rows) * per_term
    inside = [loops[k] for k in (lane_level, *inner, row_level, *reductions)]
    panels = prod(loop.trips for loop in loops) / prod(loop.trips for loop in inside)
    cycles += panels * sum(_cells_of(each, inside) for each in strided) * _PACKING_CYCLES
    is_spread = lanes < lane_loop.trips and reuse >= _MIN_REUSE * rows
    is_large = terms * lane_loop.trips * element_bytes > 1024 * machine.cache_l1
    scattered = [each for each in operands if each not in strided and is_spread and is_large]
    return Shape(
        cycles,
        lane_level,
        row_level,
        lanes,
        rows,
        tuple(outer),
        tuple(inner),
        tuple(reductions),
        tuple(each.statement for each in strided),
        tuple(each.statement for each in scattered),
    )


def _shapes(focus: Focus, machine: MachineSettings) -> list[Shape]:
    store = _accumulator(focus)
    if store is None or any(loop.step.const != 1 for loop in focus.loops):
        return []
    levels = [k for k, loop in enumerate(focus.outlines) if store.cell.follows(loop.counter)]
    levels = [k for k in levels if focus.outlines[k].trips > 1]
    pairs = ((lane, row) for lane in levels for row in levels if lane != row)
    return sorted(filter(None, (_shape(focus, store, *pair, machine) for pair in pairs)))


def _plan(focus: Focus, shape: Shape) -> Plan:
    """Raises one of `PLANNING_ERRORS`."""
    lane_loop, order = focus.outlines[shape.lane_level], shape.order
    lane_handle, top = focus.handle(shape.lane_level), max(order)
    is_one_tile = lane_loop.is_constant and lane_loop.trips == shape.lanes
    if is_one_tile:
        order = (*shape.outer, *shape.inner, shape.row_level, shape.lane_level, *shape.reductions)
    depths = [top - level for level in order]
    while depths and depths[0] == 0:  # The outermost loop stays, so the step starts further in.
        depths = [depth - 1 for depth in depths[1:]]
    result = focus.made_perfect(top + 1)
    if depths:
        result = result.then(len(depths) - 1, INTERCHANGE(tuple(depths)))
    if is_one_tile:
        return result.plan
    level = result.level_of(lane_handle)
    extent = trip_count(result.loops[level])
    result = result.then(level, TILE((shape.lanes, *[1] * (len(shape.inner) + 1))))
    if extent is not None and extent % shape.lanes:
        result = result.then(level + 1, PEEL(None))
    return result.plan


def _proven_tiles(focus: Focus, machine: MachineSettings) -> Iterator[RegisterTile]:
    for shape in _shapes(focus, machine)[:2]:
        with suppress(*PLANNING_ERRORS):
            plan = _plan(focus, shape)
            if plan.last is None or plan.is_proven:
                yield RegisterTile(focus, shape, plan)
                return


@lru_cache(maxsize=64)
def register_tiles_for(scop: Scop, machine: MachineSettings) -> tuple[RegisterTile, ...]:
    """Returns the best proven plan for each costly contraction in the nest, the costliest first."""
    focuses = (focus for focus in costly_focuses(scop) if len(focus.loops) > 2)
    return tuple(tile for focus in focuses for tile in _proven_tiles(focus, machine))
