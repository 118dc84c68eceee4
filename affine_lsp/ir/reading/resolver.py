"""Holds the names that are in scope while a unit is read, and the problems found so far."""

import sys
from dataclasses import dataclass, field

from affine_lsp.ir.ops import Lowered, Problem, Scope, Value
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.tree import Unit, unit_braces


@dataclass(slots=True)
class Frame:
    """Holds the names of one region."""

    is_isolated: bool
    is_known: bool
    names: dict[str, list[Value]] = field(default_factory=dict)
    defined: set[str] = field(default_factory=set)  # The text has defined these so far.


class Resolver:
    def __init__(self, scope: Scope, unit: Unit) -> None:
        self.scope = scope
        self.unit = unit
        self.text = scope.body.tree.text
        self.braces = unit_braces(unit)
        self.result = Lowered(None, [], [])
        self.frames: list[Frame] = []
        self._outer: dict[str, list[Value]] = {}

    def report(self, code: str, span: Span, message: str, related: Value | None = None) -> None:
        if self.unit.inner and span.end > self.unit.inner.start:
            # What follows the body moves when that is edited, and this result stays.
            span = Span(self.unit.inner.start - 1, self.unit.inner.start)
        place = span.shifted(-self.unit.start)
        self.result.problems.append(Problem(code, self.unit, place, message, related))

    def define(self, value: Value, frame: Frame) -> None:
        if value.member:
            return
        if first := self.earlier(value.name, shadowing=True):
            self.report_redefined(value, first[0])
        frame.defined.add(value.name)

    def report_redefined(self, value: Value, first: Value) -> None:
        self.report("invalid-ir", value.span, f"`{value.name}` is already defined", first)

    def earlier(self, name: str, shadowing: bool = False) -> list[Value]:
        """Returns what `name` means, counting only what the text has defined so far."""
        for frame in reversed(self.frames):
            if name in frame.defined:
                return frame.names[name]
            # An unknown op may be isolated from above, and then may reuse names.
            if frame.is_isolated or (shadowing and not frame.is_known):
                return []
        if (values := self._outer.get(name)) is None:
            values = self._outer[name] = self.outside(name, only_above=True)
        return values

    def outside(self, name: str, only_above: bool = False) -> list[Value]:
        """Returns what `name` means in the units beside this one, and in the loops that hold it."""
        unit = self.unit
        while whole := unit.whole:
            units = unit.body.definitions.get(name)
            if units and not (only_above and units[0].start >= unit.start):
                return [value for value in self.scope.results_of(units[0]) if value.name == name]
            for value in self.scope.block_of(unit).arguments:
                if value.name == name:
                    return [value]
            unit = whole
        values = self.scope.lookup(name)
        return [] if only_above and values and values[0].unit.start >= unit.start else values

    def is_visible(self, name: str) -> bool:
        return bool(self.earlier(name))

    def resolve(self, span: Span, quiet: bool = False) -> Value:
        name, _, member = self.text[span.start : span.end].partition("#")
        name = name.rstrip()
        values = self.earlier(name) or self._later(name)
        index = int(member[:9] or 0)
        if index < len(values):
            return values[index]
        if not quiet:
            count = f"{len(values)} result{'s' * (len(values) > 1)}"
            message = f"`{name}` has only {count}" if values else f"`{name}` is not defined"
            self.report("invalid-ir", span, message)
        return self.new_value(span)

    def _later(self, name: str) -> list[Value]:
        for frame in reversed(self.frames):
            if name in frame.names:
                return frame.names[name]
            if frame.is_isolated:
                return []
        return self.outside(name)

    def new_value(self, span: Span) -> Value:
        name = sys.intern(self.text[span.start : span.end])
        value = Value(name, self.scope, self.unit, span.start)
        value.local_uses = []
        return value
