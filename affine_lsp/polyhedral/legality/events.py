"""The events of a scop as isl relations, in their old order and in a new one.

An event is one run of a statement, together with a lane and any unknown subscripts, so that it
touches exactly one cell.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple

import islpy as isl

from affine_lsp.ir.affine import Atom, Expr, Interval, constant, variable
from affine_lsp.ir.memory.access import Lane
from affine_lsp.polyhedral.budget import budget, cached, next_step
from affine_lsp.polyhedral.legality.places import RunPlace
from affine_lsp.polyhedral.scop import Parameter, Reference, Scop, Statement, Variable
from affine_lsp.polyhedral.sets.expressions import IN, OUT
from affine_lsp.polyhedral.sets.points import (
    Points,
    function_of,
    points_where,
    positional,
    positions_of,
    universe,
)


class Site(NamedTuple):
    """A statement, or one of its references."""

    statement: int
    reference: int | None = None


def function_on(exprs: Sequence[Expr], variables: Sequence[Atom]) -> isl.Map:
    positions = positions_of(variables)
    return function_of(tuple(positional(expr, positions, {}) for expr in exprs), len(variables))


def points_in(scop: Scop, variables: Sequence[Atom], points: isl.Set) -> Points:
    names: dict[str, Atom] = {f"n{k}": Parameter(k) for k in range(len(scop.parameters))}
    return Points(tuple(variables), points, names)


@cached(256)
def _runs_earlier(sizes: tuple[int, int], shared: int, is_above: bool) -> isl.Map:
    """Over `shared` common loops; within one iteration of them all, `is_above` decides."""
    same, pieces = isl.Map.from_domain_and_range(*map(universe, sizes)), []
    for k in range(shared):
        pieces.append(same.order_lt(IN, k, OUT, k))
        same = same.equate(IN, k, OUT, k)
    return reduce(isl.Map.union, pieces, same if is_above else isl.Map.empty(same.get_space()))


def shared_length(first: Sequence[Hashable], second: Sequence[Hashable]) -> int:
    pairs = enumerate(zip(first, second))
    return next((k for k, (a, b) in pairs if a != b), min(len(first), len(second)))


@dataclass(frozen=True)
class Events:
    """Those of one site, as the program runs them now."""

    scop: Scop
    site: Site

    @property
    def statement(self) -> Statement:
        return self.scop.statement(self.site.statement)

    @cached_property
    def reference(self) -> Reference:
        """A statement by itself counts as a write to a cell that all such sites share."""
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
        lanes = zip(map(variable, self.lanes), self.reference.lanes)
        bounds = tuple((e, False) for lane, count in lanes for e in (lane, count - lane - 1))
        conditions = (
            *self.scop.context,
            *self.statement.domain.conditions,
            *[(bounds,)] * bool(bounds),
        )
        return points_where(self.variables, conditions)

    @cached_property
    def relation(self) -> isl.Map:
        with budget():  # An answer that is kept must not be charged to whoever asks first.
            return function_on(self.cells, self.variables).intersect_domain(self.points.set)

    @cached_property
    def box(self) -> tuple[Interval | None, ...]:
        return tuple(cell.interval(self.scop.intervals) for cell in self.cells)

    @property
    def time(self) -> list[Expr]:
        return _time_inside(self.statement, 0)


def _time_inside(statement: Statement, depth: int) -> list[Expr]:
    """Positions in the text and iterations by turns, from the loop at `depth` inwards."""
    loops = statement.domain.variables[depth:]
    steps = [expr for each in loops for expr in (constant(each.loop), each.expr)]
    return [*steps, constant(statement.number)]


@lru_cache(maxsize=1024)
def events_of(scop: Scop, site: Site) -> Events:
    return Events(scop, site)


def references_in(scop: Scop, statements: Sequence[Statement]) -> list[Events]:
    sites = (Site(each.number, k) for each in statements for k in range(len(each.references)))
    return [events_of(scop, site) for site in sites]


def may_meet(first: Events, second: Events) -> bool:
    """A quick test, without isl, that two sites may touch one cell."""
    a, b = first.reference.buffer, second.reference.buffer
    if a != b:
        return first.scop.may_alias(a, b)
    return not any(x and y and (x[1] < y[0] or y[1] < x[0]) for x, y in zip(first.box, second.box))


def same_cell(first: Events, second: Events) -> isl.Map:
    if first.reference.buffer == second.reference.buffer:
        return first.relation.apply_range(second.relation.reverse())
    return isl.Map.from_domain_and_range(first.points.set, second.points.set)


@cached(2048)
def conflicts_in_order(first: Events, second: Events) -> isl.Map | None:
    """The pairs of events that may touch one cell, and of which `first`'s runs earlier."""
    a, b = first.statement, second.statement
    shared = shared_length(a.domain.variables, b.domain.variables)
    if not (shared or a.number < b.number) or not may_meet(first, second):
        return None
    next_step()
    sizes = len(first.variables), len(second.variables)
    pairs = same_cell(first, second).intersect(_runs_earlier(sizes, shared, a.number < b.number))
    return None if pairs.is_empty() else pairs


@dataclass(frozen=True, eq=False)
class Copy:
    """The events of one site, as one run of a new schedule has them."""

    place: RunPlace
    old: Events

    @cached_property
    def _inner(self) -> tuple[Variable, ...]:
        return self.old.statement.domain.variables[len(self.place.binding) :]

    @cached_property
    def variables(self) -> tuple[Atom, ...]:
        return (*self.place.counters, *self._inner, *self.old.lanes)

    @cached_property
    def loops(self) -> tuple[Hashable, ...]:
        inner = ((self.place.serial, each) for each in self._inner)
        return (*self.place.bands, *inner)

    @cached_property
    def origin(self) -> isl.Map:
        """From each new event to the old one that it performs."""
        binding = self.place.binding
        exprs = [binding.get(atom) or variable(atom) for atom in self.old.variables]
        allowed = points_where(self.variables, self.place.restrictions)
        origin = function_on(exprs, self.variables).intersect_domain(allowed.set)
        return origin.intersect_range(self.old.points.set)

    @cached_property
    def relation(self) -> isl.Map:
        return self.origin.apply_range(self.old.relation)

    @property
    def time(self) -> list[Expr]:
        place = self.place
        outer = [e for each in place.bands for e in (constant(each.serial), each.band.counter.expr)]
        return [
            *outer,
            constant(place.serial),
            *_time_inside(self.old.statement, len(place.binding)),
        ]


def cells_by_iteration(copies: Sequence[Copy], depth: int) -> isl.Map:
    """From the first `depth` counters to the cells that are touched in their iteration."""
    cells = (c.relation.project_out(IN, depth, len(c.variables) - depth) for c in copies)
    return reduce(isl.Map.union, cells).coalesce()


def line_along(cells: isl.Map, axis: int) -> isl.Map:
    return cells.project_out(OUT, axis + 1, cells.dim(OUT) - axis - 1).project_out(OUT, 0, axis)


def in_new_terms(pairs: isl.Map, first: Copy, second: Copy) -> isl.Map:
    return first.origin.apply_range(pairs).apply_range(second.origin.reverse())


def in_old_terms(pairs: isl.Map, first: Copy, second: Copy) -> isl.Map:
    return pairs.apply_domain(first.origin).apply_range(second.origin)


def runs_earlier(first: Copy, second: Copy) -> isl.Map:
    """All pairs of new events of which `first`'s runs earlier."""
    a, b = ((copy.place.serial, copy.old.site.statement) for copy in (first, second))
    sizes = len(first.variables), len(second.variables)
    return _runs_earlier(sizes, shared_length(first.loops, second.loops), a < b)


def iterations_run(copies: Sequence[Copy]) -> Points:
    """The old events that some of the copies of one site perform."""
    old = copies[0].old
    performed = reduce(isl.Set.union, (copy.origin.range() for copy in copies))
    return points_in(old.scop, old.variables, performed)


def runs_all(copies: Sequence[Copy]) -> bool:
    """Whether the copies of one site leave out none of its events."""
    if any(copy.place.is_translation and not copy.place.restrictions for copy in copies):
        return True
    next_step()
    return copies[0].old.points <= iterations_run(copies)


def repeats_any(copies: Sequence[Copy]) -> bool:
    """Whether the copies of one site perform some event twice."""
    next_step()
    if not all(copy.place.is_translation or copy.origin.is_injective() for copy in copies):
        return True
    ranges = [copy.origin.range() for copy in copies] if copies[1:] else []
    return any(not a.is_disjoint(b) for k, a in enumerate(ranges) for b in ranges[:k])
