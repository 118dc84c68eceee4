"""Estimates the cycles that each nest of a function takes, by the cost model.

Calls, `linalg` ops and other code that is neither a loop nor a copy have no estimate, and count as
taking no time.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from affine_lsp.features.isolation import guard
from affine_lsp.features.spreading import Spread
from affine_lsp.ir.document import Document
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.model.extraction import region_of
from affine_lsp.syntax.lexemes import VALUE
from affine_lsp.syntax.tree import Body, Unit
from affine_lsp.transforms.cost.model import cost_of
from affine_lsp.transforms.work import runs_of

_TIMED = frozenset(
    "affine.for affine.parallel affine.if scf.for scf.parallel scf.if memref.copy".split()
)
# These are the names that cannot change a nest's cost: of its own results, and of its buffers.
_find_interchangeable = re.compile(rf"({VALUE})(?= = [a-z]|\[)").findall
_VALUE = re.compile(VALUE)
_MIN_SPREAD = 150  # Fewer nests are estimated in less time than processes take to start.

Estimates = dict[str, float]  # It has the cycles of one run of each nest, by the nest's `_outline`.


def _outline(code: str) -> str:
    """Returns the text with its interchangeable names numbered, so that like nests have one."""
    names = dict.fromkeys(_find_interchangeable(code))
    numbers = {name: f"%%{number}" for number, name in enumerate(names)}
    return _VALUE.sub(lambda found: numbers.get(found[0], found[0]), code)


@dataclass
class Timer:
    """It estimates nests that are alike, as in the layers of a model, only once."""

    document: Document
    estimates: Estimates = field(default_factory=dict)
    _outlines: dict[Unit, str] = field(default_factory=dict)
    _by_unit: dict[Unit, float] = field(default_factory=dict)
    _by_function: dict[Body, float] = field(default_factory=dict)

    def _one_run(self, unit: Unit) -> float:
        op = self.document.op(unit)
        if op is not None and not has_problems(op):
            with guard("the estimate of time", op), budget():
                return cost_of(region_of([op]).scop, self.document.settings.machine).cycles
        return 0

    def _outline_of(self, unit: Unit) -> str:
        if unit not in self._outlines:
            self._outlines[unit] = _outline(self.document.text[unit.start : unit.end])
        return self._outlines[unit]

    def prepare(self, functions: Iterable[Body], spread: Spread = map) -> None:
        """Estimates the nests of the functions in advance, over the cores if they are many."""
        parts = (part for body in functions for unit in body.units for part in unit.with_parts())
        firsts: dict[str, Unit] = {}
        for unit in parts:
            is_timed = unit.name in _TIMED and not unit.parts
            if is_timed and self._outline_of(unit) not in self.estimates:
                firsts.setdefault(self._outline_of(unit), unit)
        mapping = spread if len(firsts) >= _MIN_SPREAD else map
        self.estimates.update(zip(firsts, mapping(self._one_run, list(firsts.values()))))

    def _estimate(self, unit: Unit) -> float:
        if unit.parts:
            return sum(map(self.cycles_of, unit.parts.units))
        if unit.name not in _TIMED:
            return 0
        outline = self._outline_of(unit)
        if outline not in self.estimates:
            self.estimates[outline] = self._one_run(unit)
        op = self.document.op(unit) if unit.whole else None
        return self.estimates[outline] * (runs_of(op) if op else 1)

    def cycles_of(self, unit: Unit) -> float:
        """Returns those of a statement of a function, or of a part of one, in one call."""
        if unit not in self._by_unit:
            self._by_unit[unit] = self._estimate(unit)
        return self._by_unit[unit]

    def cycles_in(self, function: Body) -> float:
        if function not in self._by_function:
            self._by_function[function] = sum(map(self.cycles_of, function.units))
        return self._by_function[function]


def functions_of(document: Document) -> list[Body]:
    return [body for body in document.tree.bodies() if body.is_function]


def function_name(document: Document, function: Body) -> str:
    owner = document.scope(function).owner
    return owner.symbol if owner else ""
