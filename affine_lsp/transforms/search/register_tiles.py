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
from typing import NamedTuple

from affine_lsp.ir.affine import constant, divide
from affine_lsp.ir.memory.control import trip_count
from affine_lsp.polyhedral.scop import Loop, Scop
from affine_lsp.settings import MachineSettings
from affine_lsp.transforms.cost.outline import Compute, Guard, Repeat, Transfer, size_of
from affine_lsp.transforms.search.focus import Focus, costly_focuses
from affine_lsp.transforms.steps.interchange import INTERCHANGE
from affine_lsp.transforms.steps.peel import PEEL
from affine_lsp.transforms.steps.plans import PLANNING_ERRORS, Plan
from affine_lsp.transforms.steps.split import SPLIT, SplitPoint
from affine_lsp.transforms.steps.tile import TILE

MAX_WIDTHS = 3  # Whole tiles have one width, and what is left of them gets up to two more.
_MAX_BODY = 16  # The ops of one row.
_MIN_TERMS = 8  # A shorter reduction does not repay loading and storing the tile.
_MIN_REUSE = 8  # A packed cell has to be read this many times.
_LONG_DOT_PRODUCT = 128
_ADD_LATENCY = 4
_PACKING_CYCLES = 1.5  # For each cell that is copied against the grain.


class TileSize(NamedTuple):
    """The usual size hides the latency of the sums, and leaves half of 16 registers free."""

    vectors: int = 2  # Those in one row.
    rows: int = 4  # A number near it is taken instead, if only that divides the trips.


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
    leaves_rows: bool  # The rows past the last whole tile have a nest of their own, which stays.


def widest_vector(iterations: float) -> int:
    """Returns the greatest power of two that fits. LLVM handles other widths very badly."""
    return 1 << max(int(iterations).bit_length() - 1, 0)


def _rows_for(loop: Repeat, size: TileSize) -> int:
    choices = (size.rows, *(size.rows + more for more in (1, 2, 3, -1)))
    dividing = (rows for rows in choices if loop.is_constant and rows > 1 and not loop.trips % rows)
    return next(dividing, min(size.rows, int(loop.trips)))


def _widths(loop: Repeat, lanes: int) -> list[tuple[int, float]]:
    """Returns each width of vector in which the loop will run, and how many times it does."""
    if not loop.is_constant:
        return [(lanes, loop.trips / lanes)]
    widths, left = list[tuple[int, float]](), int(loop.trips)
    for _ in range(MAX_WIDTHS):
        width = min(widest_vector(left), lanes)
        widths.append((width, left // width))
        left %= width
    return [*widths, (1, left)]


def _is_narrow_dot_product(focus: Focus, store: Transfer) -> bool:
    """Tells whether the innermost loop sums products of bytes or words that lie side by side.

    A compiler vectorizes that along the sum, with instructions that take several terms at once.
    """
    loop = focus.outlines[0]
    operands = [each.cell for each in focus.transfers if each.cell != store.cell]
    ops = [op for op in loop.body if isinstance(op, Compute) and op.price.throughput]
    return (
        loop.trips >= _LONG_DOT_PRODUCT
        and not store.cell.follows(loop.counter)
        and all(cell.stride(loop.counter) == 1 for cell in operands)
        and all(cell.array.element_bytes <= 2 for cell in operands)
        and all(op.price.is_associative for op in ops)
    )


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
    return store if is_updated and not _is_narrow_dot_product(focus, store) else None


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
    focus: Focus, levels: tuple[int, int], size: TileSize, machine: MachineSettings
) -> Shape | None:
    """Returns the tile with the loops at these levels for its lanes and its rows, if it suits."""
    loops, (store,), (lane_level, row_level) = focus.outlines, focus.stores, levels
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
    per_vector = max(machine.vector_bytes // element_bytes, 1)
    lanes = widest_vector(min(size.vectors * per_vector, lane_loop.trips))
    rows = _rows_for(row_loop, size)
    has_few_rows = rows < 2 or (not row_loop.is_constant and row_loop.trips < 2 * size.rows)
    if lanes < max(per_vector // 2, 2) or has_few_rows:
        return None
    per_row = sum(op.price.throughput for op in ops)
    per_term = sum(
        count * max(rows * ceil(width / per_vector) * per_row, _ADD_LATENCY)
        for width, count in _widths(lane_loop, lanes)
    )
    cycles = prod(loop.trips for loop in loops) / (lane_loop.trips * rows) * per_term
    inside = [loops[k] for k in (lane_level, *inner, row_level, *reductions)]
    panels = prod(loop.trips for loop in loops) / prod(loop.trips for loop in inside)
    cycles += panels * sum(_cells_of(each, inside) for each in strided) * _PACKING_CYCLES
    is_spread = 2 * lanes <= lane_loop.trips and reuse >= _MIN_REUSE * rows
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


def _shapes(focus: Focus, size: TileSize, machine: MachineSettings) -> list[Shape]:
    store = _accumulator(focus)
    if store is None or any(loop.step.const != 1 for loop in focus.loops):
        return []
    levels = [k for k, loop in enumerate(focus.outlines) if store.cell.follows(loop.counter)]
    levels = [k for k in levels if focus.outlines[k].trips > 1]
    pairs = ((lane, row) for lane in levels for row in levels if lane != row)
    return sorted(filter(None, (_shape(focus, pair, size, machine) for pair in pairs)))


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
    is_slow = shape.needs_packing and not all(op.price.is_associative for op in ops)
    return has_plain_bounds and not (outline.is_constant or is_triangle or is_slow)


def _with_whole_rows(focus: Focus, shape: Shape) -> Focus:
    """Splits off the other rows, and lets them walk along the lanes if the operands do."""
    loop = focus.loops[shape.row_level]
    (lower,), (upper,) = loop.lower, loop.upper
    end = upper - divide("mod", upper - lower, constant(shape.rows))
    result = focus.then(shape.row_level, SPLIT(SplitPoint("", end)))
    if shape.needs_packing or not 0 < shape.lane_level < shape.row_level:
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
    depths = [top - level for level in order]
    while depths and depths[0] == 0:  # The outermost loop stays, so the step starts further in.
        depths = [depth - 1 for depth in depths[1:]]
    result = focus.made_perfect(top + 1)
    if _leaves_rows(focus, shape):
        result = _with_whole_rows(result, shape).made_perfect(top + 1)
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


def _proven_tiles(focus: Focus, size: TileSize, machine: MachineSettings) -> Iterator[RegisterTile]:
    for shape in _shapes(focus, size, machine)[:2]:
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
