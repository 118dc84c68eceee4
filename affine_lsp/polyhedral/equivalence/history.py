"""What a version does on one instance that others can see before it returns."""

from dataclasses import dataclass

from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.polyhedral.equivalence.evaluation import Evaluator
from affine_lsp.polyhedral.equivalence.program import Call
from affine_lsp.polyhedral.equivalence.sets import Point, few_points, with_parameters
from affine_lsp.polyhedral.equivalence.terms import Apply, Domain, Read, Term

MAX_EVENTS = 1024  # of one op


@dataclass(frozen=True)
class Event:
    """A call, or else a division by zero."""

    time: tuple[int, ...]
    point: Point
    domain: Domain
    source: Call | Apply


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


def _zero_divisions(evaluator: Evaluator, term: Apply) -> list[Event]:
    if not term.trap or not term.op or not has_trait(term.op, Trait.DIVIDES):
        return []
    history, guard = term.trap.circumstances
    assert isinstance(history, Read)
    runs = _runs(evaluator, term, term.trap.domain, history.position, guard)
    return [run for run in runs if not _value(evaluator, term.operands[-1], run.point)]


def history_of(evaluator: Evaluator) -> list[Event] | None:
    """In order, up to the first division by zero. None if they are many, or not known."""
    program, events = evaluator.flow.program, list[Event]()
    if program.opaque_ops:
        return None  # they may make calls of their own
    try:
        for call in program.calls:
            events += _runs(evaluator, call, call.domain, call.position, call.guard)
        for term in program.traps:
            events += _zero_divisions(evaluator, term)
    except _NotKnown:
        return None
    events.sort(key=lambda event: event.time)
    last = next((k for k, each in enumerate(events) if isinstance(each.source, Apply)), len(events))
    return events[: last + 1]
