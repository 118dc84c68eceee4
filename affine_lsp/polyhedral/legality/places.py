"""Resolves a schedule against its scop, so that each item knows its bands and when it runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.schedule import Band, Run, Schedule
from affine_lsp.polyhedral.scop import Branch, IterationDomain, Loop, Scop, Statement, Variable
from affine_lsp.polyhedral.sets.points import Points, points_where


@dataclass(frozen=True, slots=True, eq=False)
class Enclosing:
    """Stands for a band in the items inside it. Its place would make a cycle of references."""

    serial: int
    band: Band
    depth: int  # The outermost band has depth 1.


@dataclass(eq=False)
class Place:
    """A place is one item of a schedule, together with what is around it."""

    scop: Scop
    serial: int  # Places are numbered in the order of the new text.
    bands: tuple[Enclosing, ...]  # These bands are around it, the outermost first.
    where: tuple[Cases, ...]  # The items around it ask this of their counters.

    @property
    def counters(self) -> tuple[Variable, ...]:
        return tuple(place.band.counter for place in self.bands)

    def counters_through(self, last: Variable) -> tuple[Variable, ...]:
        """Returns the counters from the outermost to `last`."""
        return self.counters[: self.counters.index(last) + 1]

    @property
    def blocks(self) -> Sequence[Sequence[Place]]:
        return ()

    def runs(self) -> Iterator[RunPlace]:
        return (run for block in self.blocks for place in block for run in place.runs())


@dataclass(eq=False)
class RunPlace(Place):
    """The place of a `Run` knows for which values of the counters it runs."""

    run: Run

    def runs(self) -> Iterator[RunPlace]:
        yield self

    @property
    def domain(self) -> IterationDomain:
        return self.scop.nodes[self.run.nodes[0]].domain

    @cached_property
    def binding(self) -> dict[Atom, Expr]:
        """Gives each of the nodes' variables that is not free as an expression in the counters."""
        given = dict(self.run.binding)
        bound = (each for each in self.domain.variables if each not in self.run.free)
        return {each: given.get(each, each.expr) for each in bound}

    @cached_property
    def numbers(self) -> frozenset[int]:
        return frozenset(inner for node in self.run.nodes for inner in self.scop.extent(node))

    @cached_property
    def statements(self) -> list[Statement]:
        statements = self.scop.statements_in(self.run.nodes)
        return [each for each in statements if each.number not in self.run.without]

    @property
    def restrictions(self) -> tuple[Cases, ...]:
        """Lists all that limits when it runs, besides the nodes' own domain."""
        return (*self.where, *self.run.where)

    @cached_property
    def points(self) -> Points:
        """Gives the values of the counters for which it runs."""
        free, domain = self.run.free, self.domain
        if self.is_harmless_in_empty_loop:
            domain = self.scop.loop(free[0].loop).domain
            free = ()
        own = (substituted(cases, self.binding) for cases in domain.conditions)
        conditions = (*self.scop.context, *self.restrictions, *own)
        points = points_where((*self.counters, *free), conditions)
        return points.over(self.counters) if free else points

    @property
    def is_harmless_in_empty_loop(self) -> bool:
        """Tells whether it only loads an accumulator that surely exists, or stores that back."""
        if not self.run.free or self.bands:
            return False
        ends = {number for accumulator in self.run.accumulators for number in accumulator}
        return ends >= self.numbers and all(s.references[0].is_own_scalar for s in self.statements)

    @cached_property
    def is_translation(self) -> bool:
        """Tells whether each counter is the variable at its depth, shifted by outer counters."""
        counters = self.counters
        return len(counters) == len(self.binding) and follows_counters(self, len(counters))


@dataclass(eq=False)
class BandPlace(Place):
    """The place of a `Band` holds the places of its body."""

    band: Band
    body: list[Place]

    @property
    def blocks(self) -> Sequence[Sequence[Place]]:
        return (self.body,)

    @cached_property
    def outer_binding(self) -> dict[Atom, Expr]:
        """Gives the variables around the counter's own loop as the band's body binds them."""
        loop = self.scop.loop(self.band.counter.loop)
        binding = next((run.binding for run in self.runs() if loop.variable in run.binding), {})
        return {each: binding.get(each, each.expr) for each in loop.domain.variables}


@dataclass(eq=False)
class ArmsPlace(Place):
    """The place of an `Arms` holds the places in each arm."""

    branch: Branch
    arms: list[list[Place]]

    @property
    def blocks(self) -> Sequence[Sequence[Place]]:
        return self.arms


def follows_counters(place: RunPlace, depth: int) -> bool:
    """Tells whether each of the first `depth` variables moves in step with its counter."""
    counters = place.counters
    for k, value in enumerate(list(place.binding.values())[:depth]):
        rest = value - counters[k].expr
        if any(atom in counters[k:] for atom in rest.variables()):
            return False
    return True


def substituted(cases: Cases, values: dict[Atom, Expr]) -> Cases:
    """Returns the cases with expressions in place of some of their variables."""
    return tuple(
        tuple((expr.substitute(values.get), is_equality) for expr, is_equality in case)
        for case in cases
    )


def _writable(scop: Scop, item: Run) -> Run | Band:
    """Turns a run of an `affine.parallel`'s further variable, which has no text, into a band."""
    loop = scop.nodes[item.nodes[0]]
    if not isinstance(loop, Loop) or not loop.continues_parent:
        return item
    body = (item._replace(nodes=loop.body),) if loop.body else ()
    return Band(loop.variable, body, (), loop.is_parallel)


def _places(
    scop: Scop,
    schedule: Schedule,
    serials: Iterator[int],
    bands: tuple[Enclosing, ...],
    where: tuple[Cases, ...],
) -> list[Place]:
    places: list[Place] = []
    for written in schedule:
        item = _writable(scop, written) if isinstance(written, Run) else written
        serial = next(serials)
        if isinstance(item, Run):
            assert list(item.nodes) == sorted(item.nodes), "a run keeps the order of its nodes"
            places.append(RunPlace(scop, serial, bands, where, item))
        elif isinstance(item, Band):
            inside = (*bands, Enclosing(serial, item, len(bands) + 1))
            body = _places(scop, item.body, serials, inside, where + item.where)
            places.append(BandPlace(scop, serial, bands, where, item, body))
        else:
            branch = scop.nodes[item.branch]
            assert isinstance(branch, Branch) and branch.conditions is not None
            arms = [
                _places(scop, arm, serials, bands, (*where, condition))
                for arm, condition in zip(item.arms, branch.conditions)
            ]
            places.append(ArmsPlace(scop, serial, bands, where, branch, arms))
    return places


def runs_in(places: Sequence[Place]) -> list[RunPlace]:
    return [run for place in places for run in place.runs()]


def place_schedule(scop: Scop, schedule: Schedule) -> list[Place]:
    """Returns the places of the schedule's outermost items, which hold the others."""
    return _places(scop, schedule, count(), (), ())
