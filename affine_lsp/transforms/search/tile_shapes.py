"""Finds the shapes that a tile of a contraction, such as a matrix product, can have in registers.

A tile has the iterations of one loop in the *lanes* of its vectors, and a few iterations of another
for its *rows*. Each vector that is loaded then serves all rows, and the sums stay in registers
for the whole reduction. Every cell still gets its terms in the old order.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, prod
from typing import NamedTuple

from affine_lsp.settings import MachineSettings
from affine_lsp.transforms.cost.outline import Compute, Guard, Item, Repeat, Transfer, size_of
from affine_lsp.transforms.search.focus import Focus

MAX_WIDTHS = 3  # Whole tiles have one width, and what is left of them gets up to two more.
_MAX_BODY = 16  # The ops of one row.
_MAX_BESIDE = 24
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
    """Says how the loops around one accumulation make a tile.

    Loops go by their level in the focus.
    """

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


def _beside_sum(focus: Focus) -> list[Item]:
    """Returns what stands around a sum in `iter_args`. It stays there, inside the tile."""
    depth = focus.carrying_depth
    around = (item for loop in focus.outlines[1 : depth + 1] for item in loop.body)
    return [item for item in around if item not in focus.outlines[:depth]] if depth else []


def _has_plain_iter_args(focus: Focus) -> bool:
    """Tells whether only the sum's own loops carry values, and what stands around them is cheap."""
    beside = _beside_sum(focus)
    are_cheap = all(
        isinstance(op, Transfer) or (isinstance(op, Compute) and op.price.vectorizes)
        for op in beside
    )
    carries_more = any(loop.carried for loop in focus.loops[focus.carrying_depth :])
    return are_cheap and len(beside) <= _MAX_BESIDE and not carries_more


def _is_reduction(focus: Focus, level: int) -> bool:
    (store,) = focus.stores
    return level < focus.carrying_depth or not store.cell.follows(focus.outlines[level].counter)


def _accumulator(focus: Focus) -> Transfer | None:
    """Returns the one store of a short and plain body, if the body also loads that cell."""
    body = focus.outlines[0].body
    if len(focus.stores) != 1 or size_of(body) > _MAX_BODY or focus.is_vectorized:
        return None
    if any(
        isinstance(op, Guard) or (type(op) is Compute and not op.price.vectorizes) for op in body
    ):
        return None
    (store,) = focus.stores
    if any(each.cell.irregular for each in focus.transfers) or not _has_plain_iter_args(focus):
        return None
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
    in_memory = (each for each in focus.transfers if not each.cell.array.is_register)
    moving = [each for each in in_memory if each.cell.follows(lane_loop.counter)]
    beside = (op.cell for op in _beside_sum(focus) if isinstance(op, Transfer))
    if any(c.stride(lane_loop.counter) not in (0, 1) for c in beside if not c.array.is_register):
        return None
    operands = [each for each in moving if each.cell != store.cell]
    if not operands or any(each.cell.follows(row_loop.counter) for each in operands):
        return None
    band = [k for k in _band(focus, store, max(lane_level, row_level)) if k != lane_level]
    carrying = range(focus.carrying_depth)
    reductions = [
        k for k in band if k in carrying or (_is_reduction(focus, k) and loops[k].trips > 1)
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


def shapes_of(focus: Focus, size: TileSize, machine: MachineSettings) -> list[Shape]:
    """Returns them with the fastest first, and none for a loop that is no contraction."""
    store = _accumulator(focus)
    if store is None or any(loop.step.const != 1 for loop in focus.loops):
        return []
    long = (level for level, loop in enumerate(focus.outlines) if loop.trips > 1)
    levels = [level for level in long if not _is_reduction(focus, level)]
    pairs = ((lane, row) for lane in levels for row in levels if lane != row)
    return sorted(filter(None, (_shape(focus, pair, size, machine) for pair in pairs)))
