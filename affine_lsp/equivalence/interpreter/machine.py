"""Holds the state of one run, and its accesses to memory."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from affine_lsp.equivalence.interpreter.arithmetic import Operation
from affine_lsp.equivalence.interpreter.inputs import Inputs
from affine_lsp.equivalence.interpreter.memory import (
    Buffer,
    Cells,
    Filled,
    Home,
    Subscripts,
    View,
    lane_count,
    lane_type,
)
from affine_lsp.equivalence.interpreter.numbers import (
    from_bits,
    is_number,
    stand_in,
    to_bits,
)
from affine_lsp.equivalence.interpreter.stops import Misuse, OutOfWork, Stuck, Undefined
from affine_lsp.equivalence.interpreter.values import (
    UNINITIALIZED,
    UNKNOWN,
    Cause,
    Cell,
    Datum,
    Indefinite,
    Iteration,
    Number,
    Role,
    Step,
    Traced,
    lanes_of,
    slack_of,
    untraced,
)
from affine_lsp.ir.ops import Op, Value
from affine_lsp.ir.types import Scalar, Type, Vector

Instruction = Callable[["Machine"], None]
Slice = Mapping[tuple[Op, Iteration], Sequence[int]]  # It lists the iterations of loops to run.

_SEVERAL = -1  # More than one iteration has read the cell.


@dataclass(frozen=True)
class Mode:
    """Says how to run.

    A strict run stops at anything that MLIR leaves undefined, and tracks undefined values. A
    lenient one does what compiled code could do: it gives an undefined value some number, and stops
    only at a certain fault.
    """

    is_strict: bool
    work: int  # It may run so many ops.
    is_traced: bool = False  # Every number is a `Traced`.
    backwards: Op | None = None  # This parallel loop runs from its last iteration to its first.
    doubted: frozenset[Operation] = frozenset()  # A traced run gives these library calls slack.
    slice: Slice | None = None


@dataclass(frozen=True)
class Contents:
    """Records what a memref holds at a call: its first lanes, row by row."""

    sizes: Subscripts
    lanes: tuple[Datum, ...]


@dataclass(frozen=True)
class Event:
    """Describes a call of an outside function, or an assertion that fails."""

    step: Step
    arguments: tuple[Datum | Contents, ...] = ()


@dataclass(slots=True)
class RaceWatch:
    """Says which iteration of a running parallel loop has written, or read, each cell."""

    loop: Op
    iteration: int = 0
    writers: dict[tuple[Buffer, int], int] = field(default_factory=dict)
    readers: dict[tuple[Buffer, int], int] = field(default_factory=dict)

    def races(self, cell: tuple[Buffer, int], is_write: bool) -> bool:
        own = self.iteration
        if is_write:
            return self.writers.setdefault(cell, own) != own or self.readers.get(cell, own) != own
        if self.readers.setdefault(cell, own) != own:
            self.readers[cell] = _SEVERAL
        return self.writers.get(cell, own) != own


@dataclass(slots=True, eq=False)
class Machine:
    inputs: Inputs
    mode: Mode
    spent: int = 0  # So many ops have been run.
    # These belong to the function that is running.
    values: dict[Value, Datum] = field(default_factory=dict)
    iteration: Iteration = None
    call_depth: int = 0
    stack: list[Buffer] = field(default_factory=list)
    globals: dict[str, View] = field(default_factory=dict)
    exposed: dict[Buffer, None] = field(default_factory=dict)  # Unknown code can reach these.
    # None stands for any events, in any order: nothing after it can be compared.
    events: list[Event | None] = field(default_factory=list)
    transfers: list[tuple[tuple[Buffer, int], Instruction]] = field(default_factory=list)
    watches: list[RaceWatch] = field(default_factory=list)
    linalg_point: Subscripts = ()
    # What the run has met that its reader must know of.
    racing_loop: Op | None = None
    opaque_op: Op | None = None  # The first op with effects that are not modelled.
    guarding_op: Op | None = None  # The first such op for which these inputs may be illegal.
    unknown_op: Op | None = None  # The first op that gave a value that is not modelled.
    has_lost_globals: bool = False
    has_loose_ops: bool = False
    library_calls: Counter[Operation] = field(default_factory=Counter)
    elided_global: Op | None = None
    unwritten_read: Step | None = None  # The first load of a stand-in, in a run in bulk.

    def charge(self, work: int) -> None:
        self.spent += work
        if self.spent > self.mode.work:
            raise OutOfWork

    def promise(self, holds: bool) -> None:
        """Tests a condition that MLIR requires, though compiled code may work without it."""
        if not holds and self.mode.is_strict:
            raise Undefined(Misuse.BROKEN_PROMISE)

    def traced(self, number: Datum, role: Role, op: Op | None = None, name: str = "") -> Datum:
        """Starts the history of a number, if this run keeps any."""
        if not self.mode.is_traced or type(number) is Indefinite:
            return number
        return Traced(number, role, op, self.iteration if op else None, (), name)

    def moved(
        self, datum: Datum, role: Role, op: Op, name: str, subscripts: Subscripts | None
    ) -> Datum:
        """Adds a load or a store to the history of a value. Only a traced run calls it."""
        if type(datum) is tuple:
            return tuple(self.moved(lane, role, op, name, subscripts) for lane in datum)
        if type(datum) is Indefinite or type(datum) is View:
            return datum
        number, slack = untraced(datum), slack_of(datum)
        return Traced(number, role, op, self.iteration, (datum,), name, subscripts, slack)

    def undefined(self, kind: Type, cause: Indefinite, usual: Number | None = None) -> Datum:
        """Returns the value of poison, or of a cell that nothing has written."""
        if isinstance(kind, Vector):
            return (self.undefined(kind.element, cause),) * lane_count(kind)
        if self.mode.is_strict:
            return cause
        if not isinstance(kind, Scalar) or not is_number(kind):
            return UNKNOWN
        if usual is not None:
            return self.traced(usual, Role.COMPUTED, cause.op)
        return self.traced(stand_in(kind), Role.UNDEFINED, cause.op)

    def unwritten_cells(self, kind: Type) -> Cells:
        datum = self.undefined(lane_type(kind), UNINITIALIZED)
        return Cells(Filled(datum, is_stand_in=type(datum) is not Indefinite))

    def unknown(self, op: Op) -> Indefinite:
        self.unknown_op = self.unknown_op or op
        return Indefinite(Cause.NOT_MODELLED, op)

    def definite(self, datum: Datum) -> Datum:
        """Requires a subscript, a condition or a memref, without which the run cannot go on."""
        if type(datum) is not Indefinite:
            return untraced(datum)
        # A lenient run has stand-ins for undefined values, so what it lacks is merely not known.
        if datum.cause is Cause.NOT_MODELLED or not self.mode.is_strict:
            raise Stuck(op=datum.op) if datum.op else Stuck("takes a value that is not known")
        raise Undefined(Misuse.UNDEFINED_VALUE)

    def view(self, memref: Value) -> View:
        view = self.values[memref]
        return view if type(view) is View else self.definite(view)

    def load(self, view: View, subscripts: Subscripts, op: Op) -> Datum:
        buffer = view.buffer
        if buffer.ending:
            raise Undefined(buffer.ending, view.cell(subscripts))
        address = view.address(subscripts)
        if self.watches:
            self._watch(view, address, is_write=False)
        if view.element is buffer.element or view.element == buffer.element:
            datum = buffer.cells[address]
            if type(datum) is _Byte and isinstance(view.element, Scalar):
                datum = _from_bytes([datum], view.element)
        else:
            datum = _assembled(view, address)
        if self.mode.is_traced:
            return self.moved(datum, Role.LOADED, op, buffer.name, subscripts)
        return datum

    def store(self, view: View, subscripts: Subscripts, datum: Datum, op: Op) -> None:
        buffer = view.buffer
        if buffer.ending or buffer.home is Home.CONSTANT:
            raise Undefined(buffer.ending or Misuse.CONSTANT_WRITTEN, view.cell(subscripts))
        address = view.address(subscripts)
        if self.watches:
            self._watch(view, address, is_write=True)
        if type(datum) is View:  # Unknown code may find the memref in this cell.
            self.exposed[datum.buffer] = None
        if self.mode.is_traced:
            datum = self.moved(datum, Role.STORED, op, buffer.name, subscripts)
        if view.element is buffer.element or view.element == buffer.element:
            buffer.cells[address] = datum
        else:
            for cell, part in enumerate(_parts(view, datum), address):
                buffer.cells[cell] = part

    def _watch(self, view: View, address: int, is_write: bool) -> None:
        for watch in self.watches:
            for cell in range(address, address + view.scale):
                if watch.races((view.buffer, cell), is_write):
                    if self.mode.is_strict:
                        raise Undefined(Misuse.RACE, Cell(view.buffer.name))
                    self.racing_loop = self.racing_loop or watch.loop


@dataclass(frozen=True, slots=True)
class _Byte:
    """Describes one byte of a number that was stored through a view of another type."""

    whole: Datum
    type: Scalar
    index: int


def _parts(view: View, datum: Datum) -> Sequence[Datum]:
    """Returns the cells that hold an element: its lanes, or in a pool of bytes their bytes."""
    lanes, kind = lanes_of(datum, lane_count(view.element)), lane_type(view.element)
    if kind == view.buffer.element or not isinstance(kind, Scalar):
        return lanes
    width = view.scale // len(lanes)
    return [_Byte(lane, kind, index) for lane in lanes for index in range(width)]


def _from_bytes(parts: Sequence[Datum], kind: Scalar) -> Datum:
    first = parts[0]
    if type(first) is _Byte and first.type == kind:
        are_its_own = (
            type(part) is _Byte and part.whole is first.whole and part.index == index
            for index, part in enumerate(parts)
        )
        if all(are_its_own):
            return first.whole
    bits = 0
    for index, part in enumerate(parts):
        whole = part.whole if type(part) is _Byte else part
        if type(whole) is Indefinite:
            return whole
        own = to_bits(untraced(whole), part.type) if type(part) is _Byte else untraced(whole)
        if own is None or slack_of(whole):
            return UNKNOWN
        bits |= (own >> 8 * (part.index if type(part) is _Byte else 0) & 0xFF) << 8 * index
    number = from_bits(bits, kind)
    is_unwritten = type(first) is Traced and first.role is Role.UNDEFINED
    return Traced(number, Role.UNDEFINED) if is_unwritten else number


def _assembled(view: View, address: int) -> Datum:
    cells = [view.buffer.cells[cell] for cell in range(address, address + view.scale)]
    kind = lane_type(view.element)
    if kind != view.buffer.element and isinstance(kind, Scalar):
        width = view.scale // lane_count(view.element)
        cells = [_from_bytes(cells[k : k + width], kind) for k in range(0, len(cells), width)]
    return tuple(cells) if isinstance(view.element, Vector) else cells[0]
