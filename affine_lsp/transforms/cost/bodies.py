"""Estimates the cycles of an innermost loop, with all its data in the first cache.

The compiler is taken to forward stores, share equal ops, hoist what is invariant, and vectorize
where nothing is carried from one iteration to the next.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from affine_lsp.ir.affine import Atom
from affine_lsp.transforms.cost.outline import Array, Cell, Compute, Repeat, Transfer

# These are in cycles.
_LOAD, _STORE = 0.5, 1.0
_GATHERED = 4.0  # One element of a gather, which takes far longer than a load of its own.
_LOAD_LATENCY = 6
_BRANCH = 0.5
_SCALAR_ENTRY, _VECTOR_ENTRY = 3, 8  # Each run of a loop takes this much to start.

_REGISTERS = 16
_FAR = 64  # A value that is carried over more iterations than this delays nothing.
_MAX_INTERLEAVED = 4  # A longer stride, in elements, makes a vector access a gather.
_FEW_TRIPS = 16
_PACKED_SUMS = 4  # LLVM leaves fewer neighbouring sums as scalars.


class Limit(Enum):
    """Says what keeps a loop from being vectorized."""

    GUARD = auto()
    CALL = auto()
    RECURRENCE = auto()
    OVERLAP = auto()  # It may read a cell that it writes in another iteration.
    STRIDE = auto()
    LENGTH = auto()


@dataclass(frozen=True, slots=True)
class Pace:
    """Holds the cycles of one run of a loop. The limit is None if the loop is vectorized."""

    cycles: float
    limit: Limit | None


@dataclass(eq=False, slots=True)
class _Value:
    varies: bool = False
    # The latency from each load that it depends on, among those of arrays that the body writes.
    latencies: dict[Cell, float] = field(default_factory=dict)
    sources: frozenset[Cell] = frozenset()  # The moving cells that it is computed from.
    is_associative: bool = True


def _instructions(size: float, vector_bytes: int) -> float:
    """Returns how many instructions an op on that many bytes takes."""
    return max(size / vector_bytes, 1)


def _place(cell: Cell, shift: int = 0) -> Hashable:
    return cell.array, cell.slopes, cell.address + shift


class _Body:
    """Holds what is left of some ops once those that the compiler removes are gone."""

    def __init__(
        self,
        ops: Sequence[Compute | Transfer],
        counter: Atom,
        vector_bytes: int,
        overlapping: Collection[Array] = (),
    ) -> None:
        """No access to an `overlapping` array can be left out, since any two may meet."""
        transfers = [op for op in ops if isinstance(op, Transfer)]
        self.counter, self.vector_bytes = counter, vector_bytes
        self.repeated: list[Transfer] = []
        self.stored = {op.cell for op in transfers if op.writes}
        self.written = {cell.array for cell in self.stored}
        self.strides = {op.cell: op.cell.stride(counter) for op in transfers}
        self.own_lanes = {op.cell: op.lanes for op in transfers if op.lanes > 1}
        self.values: dict[Hashable, _Value] = {counter: _Value(varies=True)}
        self.known: dict[Hashable, _Value] = {}  # By the cell, or by the op and its operands.
        self.loads: dict[Cell, int] = {}  # Each has the number of stores before it.
        self.stores: dict[Cell, _Value] = {}
        self.computed: list[Compute] = []
        self.hoisted = 0.0
        self.overlapping = set(overlapping)
        self.invariants: set[_Value] = set()  # The loop keeps these in registers.
        for op in ops:
            if isinstance(op, Compute):
                self._compute(op)
            elif op.cell.array in overlapping:
                self.repeated.append(op)
                self.values.setdefault(op.value, _Value(varies=True))
            elif op.writes:
                self.known[op.cell] = self.stores[op.cell] = self._value(op.value)
            else:
                self.values[op.value] = self.known.get(op.cell) or self._load(op.cell)

    def _value(self, name: Hashable) -> _Value:
        return self.values.get(name) or self.values.setdefault(name, _Value())

    def moves(self, cell: Cell) -> bool:
        return bool(self.strides[cell]) or self.counter in cell.irregular

    def _load(self, cell: Cell) -> _Value:
        self.loads[cell] = len(self.stores)
        moves = self.moves(cell)
        self.hoisted += 0 if moves else _LOAD
        latencies = {cell: 0.0} if cell.array in self.written else {}
        sources = frozenset([cell] if moves else [])
        self.known[cell] = _Value(moves or cell in self.stored, latencies, sources)
        return self.known[cell]

    def _compute(self, op: Compute) -> None:
        operands, price = tuple(map(self._value, op.operands)), op.price
        key = op.operation, operands
        if key not in self.known or not operands or not price.vectorizes:
            value = self.known[key] = _Value(any(each.varies for each in operands))
            value.is_associative = price.is_associative
            for operand in operands:
                value.is_associative &= operand.is_associative or not operand.latencies
                value.sources |= operand.sources
                for cell, latency in operand.latencies.items():
                    longest = max(value.latencies.get(cell, 0), latency + price.latency)
                    value.latencies[cell] = longest
            if value.varies or not price.vectorizes:
                self.computed.append(op)
                self.invariants.update(each for each in operands if not each.varies)
            else:
                self.hoisted += price.throughput
        self.values[op.result] = self.known[key]

    def _accesses(self, cells: Iterable[Cell], lanes: int) -> float:
        """Returns the cost of the cells, in vector accesses that walk along a row."""
        total = 0.0
        for cell in filter(self.moves, cells):
            stride = abs(self.strides[cell])
            if own_lanes := self.own_lanes.get(cell):
                total += _instructions(own_lanes * cell.array.element_bytes, self.vector_bytes)
            elif lanes == 1 or (stride == 1 and self.counter not in cell.irregular):
                total += 1
            else:
                total += 2 if 1 < stride <= _MAX_INTERLEAVED else 2 * lanes
        return total

    def throughput(self, lanes: int) -> float:
        """Returns the cycles of one iteration, or of `lanes` at once, if nothing waits."""
        spills = max(len(self.invariants) - _REGISTERS, 0)
        repeated_stores = sum(op.writes for op in self.repeated)
        repeated_loads = len(self.repeated) - repeated_stores
        loads = (self._accesses(self.loads, lanes) + spills + repeated_loads) * _LOAD
        stores = (self._accesses(self.stores, lanes) + repeated_stores) * _STORE
        arithmetic = sum(
            op.price.throughput * _instructions(op.bytes * lanes, self.vector_bytes)
            for op in self.computed
        )
        units = loads, stores, arithmetic
        # The units work side by side, though never perfectly.
        return 0.75 * max(units) + 0.25 * sum(units) + _BRANCH / 2

    def carried(self, loop: Repeat) -> tuple[float, Limit | None]:
        """Returns the cycles that an iteration waits for the one before, and any limit it sets."""
        wait, limit = 0.0, None
        for order, (store, value) in enumerate(self.stores.items()):
            stride = self.strides[store]
            for load, stores_before in self.loads.items():
                if load.array is not store.array:
                    continue
                if load.slopes != store.slopes or self.counter in store.irregular:
                    if self._overlaps(load, store, loop):
                        limit = limit or Limit.OVERLAP
                        self.overlapping.add(store.array)
                    continue
                gap = store.address - load.address
                distance = gap / stride if stride else float(not gap)
                if distance % 1 or not 0 < abs(distance) < min(_FAR, loop.trips):
                    continue
                if distance < 0:
                    limit = limit or (Limit.OVERLAP if order < stores_before else None)
                elif stride or not value.is_associative or self.own_lanes:
                    wait = max(wait, value.latencies.get(load, 0) / distance)
                    limit = Limit.RECURRENCE
        return wait, limit

    def _overlaps(self, load: Cell, store: Cell, loop: Repeat) -> bool:
        """A compiler tests the ranges of addresses at run time, which fails within one row."""
        if self.counter in store.irregular or not self.moves(store):
            return True
        return load.slopes[:-1] == store.slopes[:-1] and not loop.bounded_by

    def gathered_loads(self) -> int:
        """Counts the loads that LLVM gathers, when it packs neighbouring sums into one vector."""
        sums = {_place(cell): v for cell, v in self.stores.items() if not self.moves(cell)}
        gathered: set[Cell] = set()
        if not any(
            all(_place(cell, k) in sums for k in range(_PACKED_SUMS)) for cell in self.stores
        ):
            return 0
        for cell, value in self.stores.items():
            if not self.moves(cell) and (following := sums.get(_place(cell, 1))):
                differing = value.sources ^ following.sources
                places = set(map(_place, differing))
                for each in differing:
                    if places.isdisjoint((_place(each, 1), _place(each, -1))):
                        gathered.add(each)
        return len(gathered)

    def jumping_accesses(self) -> int:
        return sum(abs(self.strides[c]) > _MAX_INTERLEAVED for c in (*self.loads, *self.stores))

    def lanes(self) -> int:
        cells = filter(self.moves, (*self.loads, *self.stores))
        return max(self.vector_bytes // max((c.array.element_bytes for c in cells), default=4), 1)


def straight_cycles(ops: Iterable[Compute | Transfer], vector_bytes: int) -> float:
    """Returns the cycles of ops that are not in an innermost loop."""
    total = 0.0
    for op in ops:
        if isinstance(op, Compute):
            total += op.price.throughput * _instructions(op.bytes, vector_bytes)
        elif not op.cell.array.is_register:
            size = op.lanes * op.cell.array.element_bytes
            total += (_STORE if op.writes else _LOAD) * _instructions(size, vector_bytes)
    return total


def pace_of(
    loop: Repeat, ops: Sequence[Compute | Transfer], guards: int, vector_bytes: int
) -> Pace:
    """`ops` are those of its body, and `guards` counts the conditions that change inside it."""
    body = _Body(ops, loop.counter, vector_bytes)
    wait, limit = body.carried(loop)
    if limit is Limit.OVERLAP and body.overlapping and not body.own_lanes:
        body = _Body(ops, loop.counter, vector_bytes, body.overlapping)
    if guards:
        limit = Limit.GUARD
    elif not all(op.price.vectorizes for op in body.computed):
        limit = Limit.CALL
    each = max(body.throughput(1) + guards * _BRANCH, wait)
    if limit is Limit.RECURRENCE:
        each = max(each, body.gathered_loads() * _GATHERED)
    elif limit is None and not loop.is_constant and loop.trips <= _FEW_TRIPS:
        # Not knowing that the loop is short, LLVM gathers and scatters a column.
        each = max(each, body.jumping_accesses() * _GATHERED / 2)
    cycles, lanes = _SCALAR_ENTRY + loop.trips * each, body.lanes()
    if body.own_lanes:
        limit = None
    elif limit is None:
        left_over = loop.trips % lanes if loop.is_constant else min(lanes / 2, loop.trips)
        vector = (loop.trips - left_over) / lanes * body.throughput(lanes) + left_over * each
        if _VECTOR_ENTRY + vector < cycles:
            cycles = _VECTOR_ENTRY + vector
        else:
            limit = Limit.STRIDE if loop.trips >= 2 * lanes else Limit.LENGTH
    # A short loop that updates its cells again on its next run waits for its own results.
    updates = (value.latencies.get(cell, 0) for cell, value in body.stores.items())
    return Pace(body.hoisted + max(cycles, max(updates, default=0) + _LOAD_LATENCY), limit)
