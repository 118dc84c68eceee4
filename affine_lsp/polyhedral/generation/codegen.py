"""Lays a schedule out as loops and guards.

isl's AST builder is asked for one loop at a time, so that a header that needs no change stays the
user's. Each guard is found against the very bounds that will be printed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_

from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.ir.memory.domains import Cases, Constraint
from affine_lsp.polyhedral.generation.ast_builder import (
    Bound,
    HullBound,
    Range,
    Unwritable,
    guard_for,
)
from affine_lsp.polyhedral.generation.ranges import cases_of, new_ranges, unrolled
from affine_lsp.polyhedral.legality.places import ArmsPlace, BandPlace, Place, RunPlace
from affine_lsp.polyhedral.legality.scoping import Scoping
from affine_lsp.polyhedral.schedule import Band
from affine_lsp.polyhedral.scop import Loop, Parameter, Role, Scop, Statement
from affine_lsp.polyhedral.sets.points import Points, all_points


@dataclass(frozen=True, eq=False)
class Emit:
    """Writes the user's own text for a run."""

    place: RunPlace
    fixed: dict[Atom, Expr]  # These are the values of the counters that got no loop.


@dataclass(frozen=True, eq=False)
class For:
    """Writes a loop for a band, or for one of the ranges that a band is split into."""

    place: BandPlace
    range: Range
    own: Range | None  # This is what the loop's own header says here, if it can be written here.
    fixed: dict[Atom, Expr]
    body: tuple[Code, ...]


@dataclass(frozen=True, eq=False)
class If:
    """Writes a new `affine.if`, which has no `else`."""

    constraints: tuple[Constraint, ...]
    body: tuple[Code, ...]


@dataclass(frozen=True, eq=False)
class EmitBranch:
    """Writes a branch of the user's, with new arms."""

    place: ArmsPlace
    fixed: dict[Atom, Expr]
    arms: tuple[tuple[Code, ...], ...]


Code = Emit | For | If | EmitBranch


def walk_code(code: Iterable[Code]) -> Iterator[Code]:
    """Yields each item, and then all that is inside it."""
    for item in code:
        yield item
        if isinstance(item, EmitBranch):
            yield from (inner for arm in item.arms for inner in walk_code(arm))
        elif not isinstance(item, Emit):
            yield from walk_code(item.body)


def needs_extremes(code: Iterable[Code]) -> bool:
    """Tells whether some bound needs an `affine.min` or `affine.max` before its loop."""
    ranges = (item.range for item in walk_code(code) if isinstance(item, For))
    return any(
        isinstance(bound, HullBound) for each in ranges for bound in (*each.lower, *each.upper)
    )


@dataclass(frozen=True)
class _Context:
    """Holds what the loops and guards that are printed around a block make sure of."""

    points: Points
    fixed: dict[Atom, Expr] = field(default_factory=dict)
    entered: Loop | None = None  # A guard has made this loop's `trip_test`.

    def under(self, cases: Cases) -> _Context:
        return replace(self, points=self.points.where(cases))

    def printed(self, expr: Expr) -> Expr:
        return expr.substitute(self.fixed.get) if self.fixed else expr

    def guard(self, constraints: Sequence[Constraint]) -> tuple[Constraint, ...]:
        return tuple((self.printed(expr), is_equality) for expr, is_equality in constraints)

    def range(self, found: Range) -> Range:
        def printed(bound: Bound) -> Bound:
            if isinstance(bound, HullBound):
                return HullBound(tuple(map(self.printed, bound.options)))
            return self.printed(bound)

        lower, upper = (tuple(map(printed, side)) for side in (found.lower, found.upper))
        return Range(lower, upper, found.step)


def _guarded(constraints: Sequence[Constraint], body: Sequence[Code]) -> list[Code]:
    """Puts the body under a guard, which merges with a guard that is all of the body."""
    if not constraints or not body:
        return list(body)
    if len(body) == 1 and isinstance(inner := body[0], If):
        return [If((*constraints, *inner.constraints), inner.body)]
    return [If(tuple(constraints), tuple(body))]


def _joined(code: Sequence[Code]) -> list[Code]:
    """Lets neighbours that have equal guards share one."""
    joined: list[Code] = []
    for item in code:
        last = joined[-1] if joined else None
        if isinstance(item, If) and isinstance(last, If) and last.constraints == item.constraints:
            joined[-1] = If(last.constraints, (*last.body, *item.body))
        else:
            joined.append(item)
    return joined


def _has_terminator(place: Place) -> bool:
    nodes = (place.scop.nodes[n] for n in place.run.nodes) if isinstance(place, RunPlace) else ()
    return any(isinstance(node, Statement) and node.role is Role.TERMINATOR for node in nodes)


class _Generator:
    """Generates the code for each place, given what the code around it makes sure of."""

    def __init__(self, scop: Scop, scoping: Scoping) -> None:
        self.scop, self.scoping = scop, scoping

    def block(self, places: Sequence[Place], context: _Context) -> list[Code]:
        code: list[Code] = []
        while places:
            place, taken = places[0], 1
            if any(map(_has_terminator, places[:-1])):
                raise Unwritable("an op would follow the terminator of its block")
            if isinstance(place, BandPlace):
                code += self._band(place, context)
            elif isinstance(place, ArmsPlace):
                arms = zip(place.arms, place.branch.conditions or ())
                bodies = (tuple(self.block(arm, context.under(cases))) for arm, cases in arms)
                code.append(EmitBranch(place, context.fixed, tuple(bodies)))
            else:
                assert isinstance(place, RunPlace)
                emitted, taken = self._run(place, places[1:], context)
                code += emitted
            places = places[taken:]
        return _joined(code)

    def _run(
        self, place: RunPlace, following: Sequence[Place], context: _Context
    ) -> tuple[list[Code], int]:
        """Returns a run's code, and how many places it covers: a guard takes in the run's users."""
        left = self.scop.loop(place.run.free[-1].loop) if place.run.free else None
        needs_test = left is not context.entered and not place.is_harmless_in_empty_loop
        if left and left.trip_test and needs_test:
            group = [place, *self._users_of(place, following)]
            body = self.block(group, replace(context, entered=left))
            return _guarded([(margin, False) for margin in left.trip_test], body), len(group)
        if context.points <= place.points:
            return [Emit(place, context.fixed)], 1
        if (context.points & place.points).is_empty:
            return [], 1
        guard = guard_for(place.points, context.points)
        inside = self._users_of(place, following)
        if any(map(_has_terminator, (place, *inside))):
            raise Unwritable("a guard would hold the terminator of its block")
        inner = context.under((guard,))
        for run in (run for each in inside for run in each.runs()):
            if not run.points & context.points <= inner.points:
                raise Unwritable("a guard would part a value from its uses")
        body = [Emit(place, context.fixed), *self.block(inside, inner)]
        return _guarded(context.guard(guard), body), 1 + len(inside)

    def _users_of(self, place: Place, following: Sequence[Place]) -> Sequence[Place]:
        """Returns the places up to the last that needs a value of `place`, or of one of those."""
        group, end = {place}, 0
        for position, other in enumerate(following, 1):
            if not group.isdisjoint(self._sources_in(other)):
                group.update(following[:position])
                end = position
        return following[:end]

    def _sources_in(self, place: Place) -> Iterator[Place]:
        """Yields the places whose values this place, or one inside it, uses."""
        yield from self.scoping.sources.get(place, {}).values()
        for inner in (inner for block in place.blocks for inner in block):
            yield from self._sources_in(inner)

    def _own_range(self, place: BandPlace, loop: Loop) -> Range | None:
        """Returns what the loop's header says in the new counters, if they are all in scope."""
        lower = tuple(bound.substitute(place.outer_binding.get) for bound in loop.lower)
        upper = tuple(bound.substitute(place.outer_binding.get) for bound in loop.upper)
        atoms = {atom for expr in (*lower, *upper) for atom in expr.variables()}
        if not all(isinstance(atom, Parameter) or atom in place.counters for atom in atoms):
            return None
        return Range(lower, upper, loop.step.const)

    def _fits(self, own: Range, place: BandPlace, needed: Points, inside: Points) -> bool:
        """Tells whether the loop's own header can stay. One that moved inwards must be tight."""
        band = place.band
        if band.where or band.counter.roles or not band.keeps_header or band.is_separated:
            return False
        header = inside.where(cases_of(band.counter.expr, own))
        nested = self.scop.extent(band.counter.loop)
        has_sunk = any(counter.loop in nested for counter in place.counters)
        if not needed <= header:
            return False
        return not has_sunk or (header & needed.over(place.counters)) <= needed

    def _band(self, place: BandPlace, context: _Context) -> list[Code]:
        """Generates the loops of a band. The user's own header stays wherever it fits."""
        band, loop = place.band, self.scop.loop(place.band.counter.loop)
        if not loop.is_affine and not (loop.trip_test and _is_unchanged_loop(place, loop)):
            raise Unwritable("a loop is not an affine loop with affine bounds")
        if band.is_parallel and not band.is_unrolled and _carries_values(place):
            raise Unwritable("an affine.parallel cannot have iter_args")
        inside = context.points.over((*place.counters, band.counter))
        parts = [inside & run.points for run in _deciding_runs(place)]
        needed = reduce(or_, parts, inside.where(()))
        own = self._own_range(place, loop)
        earlier = Range(*band.header) if band.header else None
        if own and self._fits(own, place, needed, inside):
            ranges = [own]
        elif needed.is_empty:
            return []
        elif earlier and needed <= inside.where(cases_of(band.counter.expr, earlier)):
            ranges = [earlier]
        else:
            ranges = new_ranges(band, own, parts, context.points)
        if loop.reduces and (ranges != [own] or place not in self.scoping.sources):
            raise Unwritable("the bounds of a parallel reduction would change")
        if band.is_unrolled:
            ranges = [single for found in ranges for single in unrolled(found)]
        code: list[Code] = []
        for found in ranges:
            outer = context.under((found.guard,))
            code += _guarded(context.guard(found.guard), self._loop(place, found, own, outer))
        return code

    def _loop(
        self, place: BandPlace, found: Range, own: Range | None, context: _Context
    ) -> list[Code]:
        """Generates the loop over one range, or only its body if the range has one value."""
        counter, printed = place.band.counter, context.range(found)
        points = context.points.over((*place.counters, counter)).where(
            cases_of(counter.expr, found)
        )
        if found.is_single:
            (value,) = printed.lower
            assert isinstance(value, Expr)
            return self.block(place.body, _Context(points, context.fixed | {counter: value}))
        body = self.block(place.body, _Context(points, context.fixed))
        if not body and found is not own:
            return []
        outer: list[Constraint] = []  # What does not depend on the counter is tested once.
        if len(body) == 1 and isinstance(guard := body[0], If):
            outer = [each for each in guard.constraints if counter not in each[0].variables()]
            body = _guarded([each for each in guard.constraints if each not in outer], guard.body)
        header = context.range(own) if own and place in self.scoping.sources else None
        return _guarded(outer, [For(place, printed, header, context.fixed, tuple(body))])


def _is_unchanged_loop(place: BandPlace, loop: Loop) -> bool:
    """Tells whether the band only runs nodes of the loop's body, in all the loop's iterations."""
    if place.bands or place.where or place.band != Band(loop.variable, place.band.body):
        return False
    return all(
        isinstance(inner, RunPlace)
        and not (inner.run.binding or inner.run.where)
        and set(inner.run.nodes) <= set(loop.body)
        for inner in place.body
    )


def _carries_values(place: BandPlace) -> bool:
    """Tells whether the band updates `iter_args` that start outside it.

    The proof does not refuse that where the band has a single iteration.
    """
    statements = [each for run in place.runs() for each in run.statements]
    started, updated = (
        {each.references[0].buffer for each in statements if each.role is role}
        for role in (Role.INIT, Role.UPDATE)
    )
    return not updated <= started


def _deciding_runs(place: BandPlace) -> list[RunPlace]:
    """Returns the runs that the loop has to cover. Those that compute operands follow these."""
    runs = list(place.runs())
    roles = ({each.role for each in run.statements} for run in runs)
    return [run for run, own in zip(runs, roles) if own - {Role.COMPUTE, Role.LOAD}] or runs


def generate_code(scop: Scop, places: Sequence[Place], scoping: Scoping) -> tuple[Code, ...]:
    """Returns the loops, guards and runs that carry out a schedule, or raises `Unwritable`."""
    context = _Context(all_points(()).where_all(scop.context))
    return tuple(_Generator(scop, scoping).block(places, context))
