"""Compares two runs by what a caller sees: calls, endings, results, arguments and globals."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest

from affine_lsp.equivalence.interpreter.machine import Contents, Event, Machine
from affine_lsp.equivalence.interpreter.memory import Home, Subscripts, View, applied
from affine_lsp.equivalence.interpreter.numbers import are_same
from affine_lsp.equivalence.interpreter.outside import global_view
from affine_lsp.equivalence.interpreter.program import Program
from affine_lsp.equivalence.interpreter.runs import Run
from affine_lsp.equivalence.interpreter.stops import Ended, Undefined
from affine_lsp.equivalence.interpreter.values import (
    Cell,
    Datum,
    Role,
    Step,
    Traced,
    history_of,
    lanes_of,
    slack_of,
    untraced,
)
from affine_lsp.equivalence.witnesses.results import Fault, OtherEvent, OtherSizes
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import signature_of
from affine_lsp.ir.types import MemRef, Type

_MAX_RETURNED = 1 << 20  # No more elements of a returned memref are compared.
_MAX_UNTOUCHED = 256  # No more elements are compared in a global that neither version has touched.


@dataclass(frozen=True)
class ValueMismatch:
    """Describes two values that differ, with their histories if the runs were traced."""

    subject: Cell | Step
    before: Datum
    after: Datum
    type: Type | None
    is_final: bool = False  # Both are what a cell holds at the end.


Finding = ValueMismatch | OtherSizes | OtherEvent | Fault


@dataclass(frozen=True)
class OutputMemref:
    """Describes a memref that the caller sees, as each version has it."""

    name: str
    views: tuple[View, View]
    types: tuple[Type | None, Type | None] = (None, None)

    def before_subscripts(self, subscripts: Subscripts) -> Subscripts | None:
        """Finds an element of the second version in the first, which may have a layout."""
        old, new = self.types
        if old == new or not isinstance(old, MemRef) or not isinstance(new, MemRef):
            return subscripts
        before, after = self.views
        if new.layout_map:
            mapped = applied(new.layout_map.results, subscripts)
            is_shown = all(0 <= index < size for index, size in zip(mapped, before.sizes))
            return mapped if is_shown else None
        found = before.subscripts_at(after.address(subscripts))
        is_same = found and old.layout_map and applied(old.layout_map.results, found) == subscripts
        return found if is_same else None


def differ(first: Datum, second: Datum) -> bool:
    """Tells whether two scalars are both known, and further apart than their slack."""
    a, b = untraced(first), untraced(second)
    if type(a) is not type(b) or type(a) not in (int, float) or are_same(a, b):
        return False
    slack = slack_of(first) + slack_of(second)
    return not slack or abs(a - b) > slack


def _mismatch(
    subject: Cell | Step, first: Datum, second: Datum, kind: Type | None, is_final: bool = False
) -> ValueMismatch | None:
    count = max((len(each) for each in (first, second) if type(each) is tuple), default=1)
    pairs = zip(lanes_of(first, count), lanes_of(second, count))
    return next(
        (ValueMismatch(subject, a, b, kind, is_final) for a, b in pairs if differ(a, b)), None
    )


def _other_argument(old: Event, new: Event) -> Finding | None:
    for first, second, use in zip(old.arguments, new.arguments, new.step.op.uses):
        kind = use.type
        if isinstance(first, Contents) and isinstance(second, Contents):
            if first.sizes != second.sizes:
                return OtherSizes(new.step, (first.sizes, second.sizes))
            first, second = first.lanes, second.lanes
            kind = kind.element if isinstance(kind, MemRef) else None
        if found := _mismatch(new.step, first, second, kind):
            return found
    return None


def _prints(event: Event) -> bool:
    return event.step.op.name == "vector.print"


def _printed_type(event: Event) -> Type | None:
    return event.step.op.uses[0].value.type if _prints(event) else None


def _other_event(before: Run, after: Run) -> Finding | None:
    """The second version may have stopped early, and then its later events are not known."""
    has_finished = after.stop is None or isinstance(after.stop, Ended)
    missing = object()
    pairs = zip_longest(before.machine.events, after.machine.events, fillvalue=missing)
    for number, (old, new) in enumerate(pairs, 1):
        if old is None or new is None or (new is missing and not has_finished):
            return None
        if not isinstance(old, Event) or not isinstance(new, Event):
            steps = [each.step if isinstance(each, Event) else None for each in (old, new)]
            return OtherEvent(number, *steps)
        if _prints(old) != _prints(new) or _printed_type(old) != _printed_type(new):
            return None  # A call, or several prints, may write the same.
        if old.step.op.symbol != new.step.op.symbol:
            return OtherEvent(number, old.step, new.step)
        if found := _other_argument(old, new):
            return found
    return None


def _unwritten_read(op: Op, machine: Machine) -> Step | None:
    """Finds a load of a cell that nothing has written, from which the op's operands come."""
    if not machine.mode.is_traced:
        return machine.unwritten_read if op.name == "memref.load" else None
    for use in op.uses[op.name.endswith("store") :]:
        for value in history_of(machine.values.get(use.value)):
            source = value.operands[0] if value.role is Role.LOADED else None
            if type(source) is Traced and source.role is Role.UNDEFINED:
                return value.step
    return None


def _fault(before: Run, after: Run) -> Fault | None:
    """An op that is not modelled might have ended either version before the fault."""
    stop = after.stop
    if not isinstance(stop, Undefined) or None in (*before.machine.events, *after.machine.events):
        return None
    return Fault(stop.misuse, stop.step, stop.sizes, _unwritten_read(stop.step.op, after.machine))


def element_at(machine: Machine, view: View, subscripts: Subscripts, op: Op) -> Datum:
    """Reads an element as the caller would, which adds nothing to its history."""
    datum = machine.load(view, subscripts, op)
    if not machine.mode.is_traced:
        return datum
    lanes = [getattr(each, "operands", [each])[0] for each in lanes_of(datum, 1)]
    return tuple(lanes) if type(datum) is tuple else lanes[0]


def _result_name(number: int, count: int) -> str:
    return "the result" if count == 1 else f"result {number + 1}"


def _types(function: Op) -> tuple[Sequence[Type], Sequence[Type]]:
    signature = signature_of(function)
    return (signature.inputs, signature.outputs) if signature else ((), ())


def outputs_of(programs: Sequence[Program], before: Run, after: Run) -> Iterator[OutputMemref]:
    """Both runs have returned."""
    (old_inputs, old_outputs), (new_inputs, new_outputs) = (_types(p.function) for p in programs)
    results = zip(before.results, after.results, old_outputs, new_outputs)
    for number, (first, second, old, new) in enumerate(results):
        if type(first) is View and type(second) is View:
            yield OutputMemref(_result_name(number, len(new_outputs)), (first, second), (old, new))
    for first, second, old, new in zip(before.arguments, after.arguments, old_inputs, new_inputs):
        if type(first) is View and type(second) is View:
            yield OutputMemref(second.buffer.name, (first, second), (old, new))
    for name in sorted(programs[0].agreement.globals):
        first, second = (
            global_view(program, run.machine, name, program.function)
            for program, run in zip(programs, (before, after))
        )
        if first and second and first.buffer.home is Home.GLOBAL:
            yield OutputMemref(name, (first, second))


def touched_elements(output: OutputMemref) -> Iterable[Subscripts]:
    """Lists all elements that may differ, in order, in the second version's subscripts."""
    before, after = output.views
    if output.name[0] not in "%@":
        return islice(after.elements(), _MAX_RETURNED)
    addresses = before.buffer.cells.keys() | after.buffer.cells.keys()
    if after.buffer.home is not Home.ARGUMENT:  # A global may start with other values.
        addresses |= set(after.buffer.addresses[:_MAX_UNTOUCHED])
    shown = set(map(after.subscripts_at, addresses))
    return sorted(each for each in shown if each is not None)


def mismatch_at(
    output: OutputMemref, subscripts: Subscripts, before: Run, after: Run
) -> ValueMismatch | None:
    old, new = output.views
    if (there := output.before_subscripts(subscripts)) is None or not before.end or not after.end:
        return None
    try:
        first = element_at(before.machine, old, there, before.end)
        second = element_at(after.machine, new, subscripts, after.end)
    except Undefined:
        return None  # The view shows more than its buffer has.
    return _mismatch(Cell(output.name, subscripts), first, second, new.element, is_final=True)


def unusable(output: OutputMemref, after: Run) -> Finding | None:
    """Finds what is wrong with a memref as a whole."""
    old, new = output.views
    if old.buffer.ending:
        return None
    if new.buffer.ending and after.end:
        return Fault(new.buffer.ending, Step(after.end, cell=Cell(new.buffer.name)))
    if output.types[0] == output.types[1] and old.sizes != new.sizes:
        return OtherSizes(Cell(output.name), (old.sizes, new.sizes))
    return None


def other_result(programs: Sequence[Program], before: Run, after: Run) -> ValueMismatch | None:
    """Compares the results that are no memrefs."""
    kinds = _types(programs[1].function)[1]
    for number, (first, second, kind) in enumerate(zip(before.results, after.results, kinds)):
        if found := _mismatch(Cell(_result_name(number, len(kinds))), first, second, kind):
            return found
    return None


def _other_output(
    programs: Sequence[Program],
    before: Run,
    after: Run,
    suspects: Callable[[OutputMemref], Iterable[Subscripts]],
) -> Finding | None:
    if found := other_result(programs, before, after):
        return found
    for output in outputs_of(programs, before, after):
        if output.views[0].buffer.ending:
            continue
        if problem := unusable(output, after):
            return problem
        for subscripts in suspects(output):
            if found := mismatch_at(output, subscripts, before, after):
                return found
    return None


def first_difference(
    programs: Sequence[Program],
    before: Run,
    after: Run,
    suspects: Callable[[OutputMemref], Iterable[Subscripts]] = touched_elements,
) -> Finding | None:
    """`before` is a strict run that has returned, or has ended at an assertion or an exit."""
    if before.machine.guarding_op:
        return None
    if found := _other_event(before, after) or _fault(before, after):
        return found
    return None if before.stop or after.stop else _other_output(programs, before, after, suspects)
