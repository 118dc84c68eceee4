"""The cycles that the body of an innermost loop takes, with all its data in the first cache.

The compiler is taken to forward stores, share equal ops, hoist what is invariant, and vectorize
where nothing is carried from one iteration to the next.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

from affine_lsp.ir.affine import Atom
from affine_lsp.transforms.cost.operations import Price
from affine_lsp.transforms.cost.outline import Array, Cell, Compute, Repeat, Transfer

_LOAD, _STORE = 0.5, 1.0
_LOAD_LATENCY = 6
_BRANCH = 0.5
_SCALAR_ENTRY, _VECTOR_ENTRY = 3, 8  # for each run of a loop
_REGISTERS = 16
_FAR = 64  # iterations; a value that is carried further than this delays nothing
_MAX_INTERLEAVED = 4  # elements; a longer stride makes a vector access a gather


class Limit(Enum):
    """What keeps a loop from being vectorized."""

    GUARD = auto()
    CALL = auto()
    RECURRENCE = auto()
    OVERLAP = auto()  # it may read a cell that it writes in another iteration
    STRIDE = auto()
    LENGTH = auto()


@dataclass(frozen=True, slots=True)
class Pace:
    cycles: float  # for one run of the loop
    limit: Limit | None  # None if it is vectorized


@dataclass(eq=False, slots=True)
class _Value:
    varies: bool = False
    # The latency from each load that it depends on, among those of arrays that the body writes.
    since: dict[Cell, float] = field(default_factory=dict)
    is_associative: bool = True


class _Body:
    """What is left of some ops once those that the compiler removes are gone."""

    def __init__(
        self, ops: Sequence[Compute | Transfer], counter: Atom, tangled: Collection[Array] = ()
    ) -> None:
        """No access to a `tangled` array can be left out, since any two may meet."""
        self.counter = counter
        self.repeated: list[Transfer] = []
        self.stored = {op.cell for op in ops if isinstance(op, Transfer) and op.writes}
        self.written = {cell.array for cell in self.stored}
        self.strides = {op.cell: op.cell.stride(counter) for op in ops if isinstance(op, Transfer)}
        self.values: dict[Hashable, _Value] = {counter: _Value(varies=True)}
        self.known: dict[Hashable, _Value] = {}  # by the cell, or by the op and its operands
        self.loads: dict[Cell, int] = {}  # with the number of stores before each
        self.stores: dict[Cell, _Value] = {}
        self.prices: list[Price] = []
        self.hoisted = 0.0
        self.tangled = set(tangled)
        self.invariants: set[_Value] = set()  # which the loop keeps in registers
        for op in ops:
            if isinstance(op, Compute):
                self._compute(op)
            elif op.cell.array in tangled:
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
        since = {cell: 0.0} if cell.array in self.written else {}
        self.known[cell] = _Value(moves or cell in self.stored, since)
        return self.known[cell]

    def _compute(self, op: Compute) -> None:
        operands, price = tuple(map(self._value, op.operands)), op.price
        key = op.operation, operands
        if key not in self.known or not operands or not price.vectorizes:
            value = self.known[key] = _Value(any(each.varies for each in operands))
            value.is_associative = price.is_associative
            for operand in operands:
                value.is_associative &= operand.is_associative or not operand.since
                for cell, latency in operand.since.items():
                    value.since[cell] = max(value.since.get(cell, 0), latency + price.latency)
            if value.varies or not price.vectorizes:
                self.prices.append(price)
                self.invariants.update(each for each in operands if not each.varies)
            else:
                self.hoisted += price.throughput
        self.values[op.result] = self.known[key]

    def _access_cost(self, cells: Iterable[Cell], lanes: int) -> float:
        """In vector accesses that walk along a row."""
        total = 0.0
        for cell in filter(self.moves, cells):
            stride = abs(self.strides[cell])
            if lanes == 1 or (stride == 1 and self.counter not in cell.irregular):
                total += 1
            else:
                total += 2 if 1 < stride <= _MAX_INTERLEAVED else 2 * lanes
        return total

    def throughput(self, lanes: int) -> float:
        """The cycles of one iteration, or of `lanes` at once, if nothing waits."""
        spills = max(len(self.invariants) - _REGISTERS, 0)
        writes = sum(op.writes for op in self.repeated)
        loads = (
            self._access_cost(self.loads, lanes) + spills + len(self.repeated) - writes
        ) * _LOAD
        stores = (self._access_cost(self.stores, lanes) + writes) * _STORE
        units = loads, stores, sum(price.throughput for price in self.prices)
        # The units work side by side, though never perfectly.
        return 0.75 * max(units) + 0.25 * sum(units) + _BRANCH / 2

    def carried(self, loop: Repeat) -> tuple[float, Limit | None]:
        """The cycles that an iteration waits for the one before, and whether vectors would too."""
        wait, limit = 0.0, None
        for order, (store, value) in enumerate(self.stores.items()):
            stride = self.strides[store]
            for load, stores_before in self.loads.items():
                if load.array is not store.array:
                    continue
                if load.slopes != store.slopes or self.counter in store.irregular:
                    if self._overlaps(load, store, loop):
                        limit = limit or Limit.OVERLAP
                        self.tangled.add(store.array)
                    continue
                gap = store.address - load.address
                distance = gap / stride if stride else float(not gap)
                if distance % 1 or not 0 < abs(distance) < min(_FAR, loop.trips):
                    continue
                if distance < 0:
                    limit = limit or (Limit.OVERLAP if order < stores_before else None)
                elif stride or not value.is_associative:
                    wait, limit = max(wait, value.since.get(load, 0) / distance), Limit.RECURRENCE
        return wait, limit

    def _overlaps(self, load: Cell, store: Cell, loop: Repeat) -> bool:
        """A compiler tests the ranges of addresses at run time, which fails within one row."""
        if self.counter in store.irregular or not self.moves(store):
            return True
        return load.slopes[:-1] == store.slopes[:-1] and not loop.bounded_by

    def lanes(self, vector_bytes: int) -> int:
        cells = filter(self.moves, (*self.loads, *self.stores))
        return max(vector_bytes // max((c.array.element_bytes for c in cells), default=4), 1)


def straight_cycles(ops: Sequence[Compute | Transfer]) -> float:
    """Of ops that are not in an innermost loop."""
    return sum(
        op.price.throughput if isinstance(op, Compute) else _STORE if op.writes else _LOAD
        for op in ops
        if isinstance(op, Compute) or not op.cell.array.is_register
    )


def pace_of(
    loop: Repeat, ops: Sequence[Compute | Transfer], guards: int, vector_bytes: int
) -> Pace:
    """`ops` are those of its body, and `guards` counts the conditions that change inside it."""
    body = _Body(ops, loop.counter)
    wait, limit = body.carried(loop)
    if limit is Limit.OVERLAP and body.tangled:
        body = _Body(ops, loop.counter, body.tangled)
    if guards:
        limit = Limit.GUARD
    elif not all(price.vectorizes for price in body.prices):
        limit = Limit.CALL
    each = max(body.throughput(1) + guards * _BRANCH, wait)
    cycles, lanes = _SCALAR_ENTRY + loop.trips * each, body.lanes(vector_bytes)
    if limit is None:
        left_over = loop.trips % lanes if loop.is_constant else min(lanes / 2, loop.trips)
        vector = (loop.trips - left_over) / lanes * body.throughput(lanes) + left_over * each
        if _VECTOR_ENTRY + vector < cycles:
            cycles = _VECTOR_ENTRY + vector
        else:
            limit = Limit.STRIDE if loop.trips >= 2 * lanes else Limit.LENGTH
    # A short loop that updates its cells again on its next run waits for its own results.
    updates = (value.since.get(cell, 0) for cell, value in body.stores.items())
    return Pace(body.hoisted + max(cycles, max(updates, default=0) + _LOAD_LATENCY), limit)
