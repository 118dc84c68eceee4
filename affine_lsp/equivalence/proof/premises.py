"""Finds what a proof may take for granted about the parameters.

Those values for which the first version is certain to be undefined need no proof. But an event
such as an outside call may end the run first. So what an op needs counts for the whole run only if
no event can come before it, and otherwise only for the state in which the function returns.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce

import islpy as isl

from affine_lsp.equivalence.dataflow.flow import Flow
from affine_lsp.equivalence.model.integers import Integers, expr_of
from affine_lsp.equivalence.model.parameters import Parameters
from affine_lsp.equivalence.model.piecewise import at_least_zero
from affine_lsp.equivalence.model.program import Misuse, Requirement
from affine_lsp.equivalence.model.relations import parameters_of, points_of, where
from affine_lsp.equivalence.model.terms import Domain, Place
from affine_lsp.ir.affine import variable
from affine_lsp.ir.memory.conditions import Cases
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.sets.expressions import PARAM
from affine_lsp.polyhedral.sets.points import universe

_MAX_PIECES = 24
_MAX_DEFINITIONS = 4  # Each may multiply the pieces of a set.
_SMALL = 1  # Larger ends of a range are rarely needed, and slow isl down.


@dataclass(frozen=True, eq=False)
class Violation:
    """Holds the iterations in which an op is undefined, if the run comes to them."""

    requirement: Requirement
    points: isl.Set


@dataclass(frozen=True, eq=False)
class Exclusion:
    """For these values of the parameters, the first version does not return."""

    values: isl.Set
    names: frozenset[str]
    requirement: Requirement


def _names_in(values: isl.Set) -> frozenset[str]:
    return frozenset(parameters_of(values.drop_unused_params()))


def before_any_event(flow: Flow, place: Place) -> isl.Set:
    """Returns the iterations of the place that no event precedes."""
    everything = points_of(place.domain)
    if flow.program.history not in flow.program.writes:
        return everything
    first = (each.function.domain() for each in flow.sources(place.history) if not each.write)
    return next(first, isl.Set.empty(everything.get_space()))


class Premises:
    def __init__(self, first: Flow, parameters: Parameters, assumptions: Cases) -> None:
        self.parameters = parameters
        self._assumed = where(universe(0), assumptions).params()
        self.violations = list(self.violations_of(first.program.requirements))
        self.early: list[Exclusion] = []
        self.late: list[Exclusion] = []
        for violation in self.violations:
            requirement = violation.requirement
            if requirement.place.guard or not requirement.misuse.is_assumed_absent:
                continue
            at_once = violation.points & before_any_event(first, requirement.place)
            self._exclude(self.early, at_once, requirement)
            self._exclude(self.late, violation.points, requirement)

    def _exclude(self, known: list[Exclusion], points: isl.Set, requirement: Requirement) -> None:
        values = points.params().coalesce()
        values = values.gist(self.possible(isl.Set.universe(values.get_space()))).coalesce()
        values, names = values.drop_unused_params(), _names_in(values)
        others = (each.values for each in (*self.early, *known) if each.names <= names)
        if not values.is_empty() and not any(values.is_subset(each) for each in others):
            known.append(Exclusion(values, names, requirement))
        next_step()

    def has_excuses(self) -> bool:
        """Tells whether the first version may be undefined in ways that `remainder` ignores."""
        requirements = (each.requirement for each in self.violations)
        return bool(self.late) or any(
            r.place.guard or not r.misuse.is_assumed_absent for r in requirements
        )

    def possible(self, points: isl.Set) -> isl.Set:
        """Keeps the points whose parameters are within their types, and as the user assumes."""
        points = points.intersect_params(self._assumed)
        bounds = where(universe(0), self.parameters.bounds(parameters_of(points)))
        return points.intersect_params(bounds.params())

    def violations_of(self, requirements: Iterable[Requirement]) -> Iterator[Violation]:
        seen = set()
        for requirement in requirements:
            place = requirement.place
            if (key := (requirement.misuse, requirement.broken, place.domain, place.guard)) in seen:
                continue
            seen.add(key)
            points = where(points_of(place.domain), requirement.broken)
            is_empty = points.is_empty() or self.possible(points).is_empty()
            next_step()
            if not is_empty:
                yield Violation(requirement, points)

    def context(self, names: Iterable[str]) -> isl.Set:
        """Returns what holds of these parameters, as far as one convex set can say it."""
        names, margins = set(names), []
        for name in sorted(names):
            low, high = self.parameters.ranges[name]
            margins += [variable(name) - low] if abs(low) <= _SMALL else []
            margins += [-variable(name) + high] if abs(high) <= _SMALL else []
        context = where(universe(0), at_least_zero(*margins)).params() & self._assumed
        for exclusion in self.early:
            if exclusion.names <= names:
                rest = context.subtract(exclusion.values).coalesce()
                context = rest if rest.n_basic_set() == 1 else context
                next_step()
        for k, name in reversed(list(enumerate(parameters_of(context)))):
            context = context if name in names else context.project_out(PARAM, k, 1)
        return context

    def _definition(self, name: str) -> Cases | None:
        """Says what a parameter is that an operation on others computes."""
        parameters = self.parameters
        if (term := parameters.terms.get(name)) is None:
            return None
        operands = [parameters.affine(expr_of(operand)) for operand in term.operands]
        if None in operands:
            return None
        integers = Integers(parameters, Domain())
        value = integers.value(term.operation, list(filter(None, operands)), may_wrap=True)
        value = value and parameters.affine(value)
        return None if value is None else (((variable(name) - value, True),),)

    def remainder(self, values: isl.Set, has_returned: bool = False) -> isl.Set:
        """Removes some of those values of the parameters that need no proof."""
        values = self.possible(values)
        unused = [*self.early, *self.late] if has_returned else list(self.early)
        names, defined = _names_in(values), set[str]()
        while not values.is_empty():
            related = [each for each in unused if not each.names or each.names & names]
            undefined = sorted(names.intersection(self.parameters.terms) - defined)
            if not related and (not undefined or len(defined) >= _MAX_DEFINITIONS):
                break
            unused = [each for each in unused if each not in related]
            if any(values.is_subset(each.values) for each in related):
                return isl.Set.empty(values.get_space())
            for exclusion in related:
                rest = self.possible(values.subtract(exclusion.values)).coalesce()
                values = rest if rest.n_basic_set() <= _MAX_PIECES else values
                next_step()
            for name in undefined[: _MAX_DEFINITIONS - len(defined)]:
                defined.add(name)
                if cases := self._definition(name):
                    values = self.possible(values & where(universe(0), cases).params())
            names = _names_in(values)
        next_step()
        return values

    def defined_values(self) -> isl.Set | None:
        """Returns those for which no op is certain to be undefined, unless that is intricate."""
        excluded = [each for each in (*self.early, *self.late) if is_undefined(each)]
        values = reduce(
            isl.Set.align_params, (e.values.get_space() for e in excluded), self._assumed
        )
        values = self.possible(values)
        for exclusion in excluded:
            values = values.subtract(exclusion.values).coalesce()
            next_step()
            if values.n_basic_set() > _MAX_PIECES:
                return None
        return values


def is_undefined(exclusion: Exclusion) -> bool:
    """A failed assertion ends the run in a defined way."""
    return exclusion.requirement.misuse is not Misuse.FAILED_ASSERTION
