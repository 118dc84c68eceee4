"""What a version does on one instance that others can see before it returns."""

from dataclasses import dataclass

from affine_lsp.equivalence.dataflow.evaluation import Evaluator
from affine_lsp.equivalence.dataflow.sets import Point, few_points, with_parameters
from affine_lsp.equivalence.model.indices import DIVISIONS
from affine_lsp.equivalence.model.program import Call, Passed
from affine_lsp.equivalence.model.terms import Apply, Domain, Term
from affine_lsp.ir.op_table import Trait, has_trait

MAX_EVENTS = 1024  # of one op


@dataclass(frozen=True)
class Event:
    """A call, an assertion that fails, or a division by zero."""

    time: tuple[int, ...]
    point: Point
    domain: Domain
    source: Call | Apply

    @property
    def is_last(self) -> bool:
        return isinstance(self.source, Apply) or has_trait(self.source.op, Trait.ASSERTS)


class _NotKnown(Exception):
    pass


def _value(evaluator: Evaluator, term: Term, point: Point) -> int | float:
    if (value := evaluator.value(term, point)) is None:
        raise _NotKnown
    return value


def _runs(
    evaluator: Evaluator, source: Call | Apply, domain: Domain, position: int, guard: Term | None
) -> list[Event]:
    points = with_parameters(evaluator.flow.points(domain), evaluator.instance.parameters)
    if (listed := few_points(points, MAX_EVENTS)) is None:
        raise _NotKnown
    return [
        Event((*(evaluator.index(e, point) for e in domain.time), position), point, domain, source)
        for point in listed
        if guard is None or _value(evaluator, guard, point)
    ]


def is_division(term: Apply) -> bool:
    return term.operation.name in DIVISIONS or bool(term.op and has_trait(term.op, Trait.DIVIDES))


def _calls(evaluator: Evaluator, call: Call) -> list[Event]:
    runs = _runs(evaluator, call, call.domain, call.position, call.guard)
    if not has_trait(call.op, Trait.ASSERTS) or isinstance(condition := call.arguments[0], Passed):
        return runs
    return [run for run in runs if not _value(evaluator, condition, run.point)]


def _zero_divisions(evaluator: Evaluator, term: Apply) -> list[Event]:
    if not (trap := term.trap) or not is_division(term):
        return []
    runs = _runs(evaluator, term, trap.domain, trap.history.position, trap.guard)
    return [run for run in runs if not _value(evaluator, term.operands[-1], run.point)]


def history_of(evaluator: Evaluator) -> list[Event] | None:
    """In order, up to the first that ends the program. None if they are many, or not known."""
    program, events = evaluator.flow.program, list[Event]()
    if program.opaque_ops:
        return None  # they may make calls of their own
    try:
        for call in program.calls:
            events += _calls(evaluator, call)
        for term in program.traps:
            events += _zero_divisions(evaluator, term)
    except _NotKnown:
        return None
    events.sort(key=lambda event: event.time)
    last = next((k for k, each in enumerate(events) if each.is_last), len(events))
    return events[: last + 1]
