"""Says why a change is not proven: it is refuted with a witness, or unknown with a reason."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

import islpy as isl

from affine_lsp.ir.affine import Atom
from affine_lsp.polyhedral.model.events import Events
from affine_lsp.polyhedral.scop import Parameter
from affine_lsp.polyhedral.sets.extremes import small_point


class Fault(Enum):
    """Names what a change would break."""

    REVERSED = auto()  # The sink would touch a cell before the source does.
    RACE = auto()  # Two iterations of a parallel loop would touch one cell.
    EARLY_TRAP = auto()  # The sink may trap, and would run before a source that may not return.
    LOST_VALUE = auto()  # The sink would not read what the source wrote.
    LOST_WRITE = auto()  # A live cell would not end with what the source wrote.
    OTHER_VALUE = auto()  # The sink would not read what the cell held at the start.
    OUTSIDE_STORAGE = auto()  # The sink would leave its private buffer.
    MISCOUNTED = auto()  # The source would not run exactly once in each of its iterations.
    UNDEFINED = auto()  # The sink would use the source's result where that is not defined.


@dataclass(frozen=True, slots=True)
class Counterexample:
    """Holds one event of the source, one of the sink, and the values of the parameters."""

    source: dict[Atom, int]
    sink: dict[Atom, int]
    parameters: dict[Parameter, int]


@dataclass(frozen=True)
class Violation:
    """Holds the events that show a fault. A site that is at fault alone is at both ends."""

    fault: Fault
    source: Events
    sink: Events
    # It gives pairs of old events, and is deferred since that is costly.
    find_pairs: Callable[[], isl.Map] = field(compare=False)

    @cached_property
    def example(self) -> Counterexample:
        names, values = small_point(self.find_pairs().wrap().flatten())
        size = len(self.source.variables)
        return Counterexample(
            dict(zip(self.source.variables, values[:size])),
            dict(zip(self.sink.variables, values[size:])),
            {Parameter(int(name[1:])): value for name, value in names.items()},
        )


@dataclass(frozen=True, slots=True)
class Refuted:
    """The change is illegal, as a violation whose events are sure to happen shows."""

    violation: Violation


@dataclass(frozen=True, slots=True)
class Unknown:
    """The change could be neither proven nor refuted, or it cannot be written."""

    reason: str
    violation: Violation | None = None  # This violation cannot be ruled out.


def at_one_site(fault: Fault, events: Events, bad: isl.Set) -> Violation:
    """Returns a violation in which the `bad` events of one site are at fault by themselves."""
    return Violation(fault, events, events, bad.identity)


def verdict_of(violation: Violation) -> Refuted | Unknown:
    """Returns a refutation if both events of a violation are sure to happen, or else a doubt."""
    source, sink = violation.source, violation.sink
    if source.reference.buffer != sink.reference.buffer:
        return Unknown("two buffers may alias", violation)
    if not (source.is_exact and sink.is_exact):
        return Unknown("it is not known exactly which cells are touched", violation)
    if violation.fault is Fault.EARLY_TRAP:
        return Unknown("an op may trap", violation)
    return Refuted(violation)
