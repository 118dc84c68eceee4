"""Gives the statements of a scop their events and access relations, in the original order."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import islpy as isl

from affine_lsp.ir.affine import Atom, Expr, Interval, variable
from affine_lsp.ir.memory.access import Lane
from affine_lsp.polyhedral.budget import budget, cached
from affine_lsp.polyhedral.relations.access_relation import (
    AccessRelation,
    lane_bounds,
)
from affine_lsp.polyhedral.relations.conflicts import ordered_conflicts
from affine_lsp.polyhedral.scop import Parameter, Reference, Scop, Statement
from affine_lsp.polyhedral.sets.points import Params, Points, function_on, points_where


class Site(NamedTuple):
    """A site is a statement, or one of its references."""

    statement: int
    reference: int | None = None


def params_of(scop: Scop) -> Params:
    """Returns the scop's parameters by their names in isl."""
    return {f"n{number}": Parameter(number) for number in range(len(scop.parameters))}


def points_in(scop: Scop, variables: Sequence[Atom], points: isl.Set) -> Points:
    return Points(tuple(variables), points, params_of(scop))


@dataclass(frozen=True)
class Events:
    """Describes the events of one site.

    A subscript that is not known gets a lane of its own, so that each event touches one cell.
    """

    scop: Scop
    site: Site

    @property
    def statement(self) -> Statement:
        return self.scop.statement(self.site.statement)

    @cached_property
    def reference(self) -> Reference:
        """Gives the site's reference. All statements by themselves write one made-up cell."""
        position = self.site.reference
        return Reference(-1, True) if position is None else self.statement.references[position]

    @property
    def is_exact(self) -> bool:
        return self.reference.is_exact and self.statement.domain.is_exact

    @cached_property
    def cells(self) -> tuple[Expr, ...]:
        cells, first = self.reference.cells, len(self.reference.lanes)
        return tuple(cell or variable(Lane(first + k)) for k, cell in enumerate(cells))

    @cached_property
    def lanes(self) -> tuple[Lane, ...]:
        cells, first = self.reference.cells, len(self.reference.lanes)
        unknown = (first + k for k, cell in enumerate(cells) if cell is None)
        return tuple(map(Lane, (*range(first), *unknown)))

    @cached_property
    def variables(self) -> tuple[Atom, ...]:
        return (*self.statement.domain.variables, *self.lanes)

    @cached_property
    def points(self) -> Points:
        conditions = (*self.scop.context, *self.statement.domain.conditions)
        if self.reference.lanes:
            conditions += (lane_bounds(self.reference.lanes),)
        return points_where(self.variables, conditions)

    @cached_property
    def relation(self) -> AccessRelation:
        """Gives the access relation, which maps each event to the cell that it touches."""
        with budget():  # An answer that is kept must not be charged to whoever asks first.
            cells = function_on(self.cells, self.variables).intersect_domain(self.points.set)
        loops = self.statement.domain.variables
        return AccessRelation(cells, self.reference.buffer, loops, (self.site.statement,))

    @cached_property
    def box(self) -> tuple[Interval | None, ...]:
        """Bounds the subscripts on each axis, where constants do."""
        return tuple(cell.interval(self.scop.intervals) for cell in self.cells)


@lru_cache(maxsize=1024)
def events_of(scop: Scop, site: Site) -> Events:
    return Events(scop, site)


def references_in(scop: Scop, statements: Sequence[Statement]) -> list[Events]:
    """Returns the events of each reference of the statements."""
    sites = (Site(each.number, k) for each in statements for k in range(len(each.references)))
    return [events_of(scop, site) for site in sites]


def exits_and_traps(
    scop: Scop, first: Sequence[Statement], second: Sequence[Statement]
) -> Iterator[tuple[Events, Events]]:
    """Pairs each of `first` that may not return with each of `second` that may fail too.

    The former may be what guards the latter, so the two have to keep their order.
    """
    for exit_ in (each for each in first if each.may_not_return):
        for trap in (each for each in second if each.may_trap or each.may_not_return):
            yield events_of(scop, Site(exit_.number)), events_of(scop, Site(trap.number))


def may_meet(first: Events, second: Events) -> bool:
    """Tests quickly, without isl, whether two sites may touch one cell."""
    if first.reference.buffer != second.reference.buffer:
        return first.scop.may_alias(first.reference.buffer, second.reference.buffer)
    return not any(a and b and (a[1] < b[0] or b[1] < a[0]) for a, b in zip(first.box, second.box))


def may_conflict(first: Events, second: Events) -> bool:
    """Tests quickly whether two sites may touch one cell, and one of them writes it."""
    return (first.reference.writes or second.reference.writes) and may_meet(first, second)


@cached(2048)
def conflicts_in_order(first: Events, second: Events, outer: int = 0, /) -> isl.Map | None:
    """Returns the pairs of events that may touch one cell, of which `first`'s runs earlier.

    Only pairs within one iteration of the `outer` outermost loops count.
    """
    if not may_meet(first, second):
        return None
    conflicts = ordered_conflicts(first.relation, second.relation, outer)
    return conflicts.pairs if conflicts else None
