"""Gives the statements of a new schedule their events and access relations.

A schedule may run one statement in several places, as unrolling does. Each of them is a *copy*.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations

import islpy as isl

from affine_lsp.ir.affine import Atom, variable
from affine_lsp.polyhedral.budget import next_step
from affine_lsp.polyhedral.legality.places import RunPlace
from affine_lsp.polyhedral.model.events import Events, points_in, references_in
from affine_lsp.polyhedral.relations.access_relation import AccessRelation
from affine_lsp.polyhedral.scop import Variable
from affine_lsp.polyhedral.sets.points import function_on, points_where


@dataclass(frozen=True, eq=False)
class Copy:
    """Describes the events of one site as one run of a new schedule has them."""

    place: RunPlace
    old: Events

    @property
    def buffer(self) -> int:
        return self.old.reference.buffer

    @cached_property
    def inner_variables(self) -> tuple[Variable, ...]:
        """Lists the loops inside the run, which the schedule leaves as they are."""
        return self.old.statement.domain.variables[len(self.place.binding) :]

    @cached_property
    def variables(self) -> tuple[Atom, ...]:
        return (*self.place.counters, *self.inner_variables, *self.old.lanes)

    @cached_property
    def origin(self) -> isl.Map:
        """Maps each new event to the old one that it performs."""
        binding = self.place.binding
        exprs = [binding.get(atom) or variable(atom) for atom in self.old.variables]
        allowed = points_where(self.variables, self.place.restrictions)
        origin = function_on(exprs, self.variables).intersect_domain(allowed.set)
        return origin.intersect_range(self.old.points.set)

    @cached_property
    def relation(self) -> AccessRelation:
        inner = ((self.place.serial, each) for each in self.inner_variables)
        loops: tuple[Hashable, ...] = (*self.place.bands, *inner)
        position = self.place.serial, self.old.site.statement
        cells = self.origin.apply_range(self.old.relation.map)
        return AccessRelation(cells, self.buffer, loops, position)


def copies_in(run: RunPlace) -> list[Copy]:
    """Returns a copy for each reference of the run's statements."""
    return [Copy(run, events) for events in references_in(run.scop, run.statements)]


def in_new_terms(pairs: isl.Map, first: Copy, second: Copy) -> isl.Map:
    """Turns pairs of old events into the pairs of new events that perform them."""
    return first.origin.apply_range(pairs).apply_range(second.origin.reverse())


def in_old_terms(pairs: isl.Map, first: Copy, second: Copy) -> isl.Map:
    """Turns pairs of new events into the pairs of old events that they perform."""
    return pairs.apply_domain(first.origin).apply_range(second.origin)


def miscounted_events(old: Events, copies: Sequence[Copy]) -> isl.Set | None:
    """Returns None if the copies of a site perform each of its events exactly once.

    Otherwise it returns the events that are left out, or all of them if some are repeated.
    """
    events = old.points
    if not copies or _repeat_any(copies):
        return None if events.is_empty else events.set
    if any(copy.place.is_translation and not copy.place.restrictions for copy in copies):
        return None
    next_step()
    performed = reduce(isl.Set.union, (copy.origin.range() for copy in copies))
    if events <= points_in(old.scop, old.variables, performed):
        return None
    return events.set.subtract(performed)


def _repeat_any(copies: Sequence[Copy]) -> bool:
    """Tells whether the copies of a site perform some event more than once."""
    next_step()
    if not all(copy.place.is_translation or copy.origin.is_injective() for copy in copies):
        return True
    if len(copies) == 1:
        return False
    performed = [copy.origin.range() for copy in copies]
    return not all(a.is_disjoint(b) for a, b in combinations(performed, 2))
