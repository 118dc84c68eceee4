"""Turns a fusion into a schedule: the consumer's loops, with a slice of the producer inside."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, wraps

from affine_lsp.ir.affine import Atom, Expr
from affine_lsp.ir.memory.control import range_cases
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.polyhedral.budget import PROOF, budget
from affine_lsp.polyhedral.legality.places import substituted
from affine_lsp.polyhedral.schedule import Arms, Band, Run, Schedule, run, with_carried_values
from affine_lsp.polyhedral.scop import Branch, Loop, Parameter, Variable
from affine_lsp.polyhedral.sets.points import Points, all_points
from affine_lsp.transforms.fusion.nests import Nests
from affine_lsp.transforms.fusion.slices import Slice

_MAX_INTERCHANGED = 6


def _fact(find: Callable[[Proposal], bool]) -> cached_property[bool]:
    """Makes a property that no size changes, and that is worked out once for each shape."""

    @wraps(find)
    def fact(proposal: Proposal) -> bool:
        if proposal.general is None:
            return find(proposal)
        with budget(PROOF):
            return bool(getattr(proposal.general, find.__name__))

    return cached_property(fact)


@lru_cache(maxsize=1024)
def _general_proposal(
    nests: Nests, fused_loops: tuple[int, ...], general: Slice, interchanged: tuple[int, ...]
) -> Proposal:
    loop = nests.scop.loop
    return Proposal(nests, tuple(map(loop, fused_loops)), general, tuple(map(loop, interchanged)))


@dataclass(frozen=True, eq=False)
class Proposal:
    """A proposal is one way to fuse two nests. Nothing is proven of it yet."""

    nests: Nests
    fused_loops: tuple[Loop, ...]  # These loops of the consumer take the producer in.
    slice: Slice
    interchanged: tuple[Loop, ...] = ()  # This is the consumer's band, if its order changes.
    # The producer runs this far ahead, if that is what makes the fusion legal.
    shift: tuple[int, ...] = ()
    is_peeled: bool = False  # The innermost fused loop is split so that it needs no guard.

    @cached_property
    def general(self) -> Proposal | None:
        if self.nests.general is None:
            return None
        nests, sizes = self.nests.general
        fused_loops, order = (
            tuple(v.number for v in each) for each in (self.fused_loops, self.interchanged)
        )
        return _general_proposal(nests, fused_loops, self.slice.mapped(sizes.general), order)

    @property
    def depth(self) -> int:
        return len(self.fused_loops)

    @property
    def inner_loops(self) -> list[Loop]:
        """Lists the producer's loops that stay."""
        return [loop for loop in self.nests.producer_band if loop.variable not in self.slice.values]

    @cached_property
    def binding(self) -> dict[Atom, Expr]:
        return dict(self.slice.values.items())

    def _extent_of(self, loop: Loop) -> tuple[Cases, ...]:
        extent = self.slice.extents.get(loop.variable)
        if extent is None:
            return ()
        cases = range_cases(loop.variable.expr, extent.lower, extent.upper, 1)
        return (substituted(cases, self.binding),)

    @cached_property
    def _consumer_conditions(self) -> tuple[Cases, ...]:
        if self.interchanged:
            return tuple(fused_loop.cases for fused_loop in self.fused_loops)
        return self.fused_loops[-1].body_domain.conditions

    @cached_property
    def consumer_points(self) -> Points:
        """Gives the iterations of the fused loops in which the consumer has its own work."""
        points = all_points([fused_loop.variable for fused_loop in self.fused_loops])
        return points.where_all((*self.nests.scop.context, *self._consumer_conditions))

    @cached_property
    def points(self) -> Points:
        """Gives the iterations of the producer, over the fused loops and then its own band."""
        band = self.nests.producer_band
        points = all_points([loop.variable for loop in (*self.fused_loops, *band)])
        equations = tuple((v.expr - value, True) for v, value in self.slice.values.items())
        extents = (cases for loop in band for cases in self._extent_of(loop))
        fused_loops = () if self.slice.runs_beside else self._consumer_conditions
        return points.where_all((*fused_loops, (equations,), *extents)) & self.nests.producer_points

    @_fact
    def is_empty(self) -> bool:
        return self.points.is_empty

    @_fact
    def has_reuse(self) -> bool:
        """Tells whether some fused iteration brings together two accesses to one cell."""
        return self.nests.needed is not None and not (self.points & self.nests.needed).is_empty

    @_fact
    def fills_consumer(self) -> bool:
        """Tells whether the producer has work in every iteration in which the consumer has."""
        return self.consumer_points <= self.fused_points

    @_fact
    def widens(self) -> bool:
        """Tells whether the fused loops have iterations that are the producer's alone."""
        return self.slice.runs_beside and not self.fused_points <= self.consumer_points

    @cached_property
    def fused_points(self) -> Points:
        """Gives the iterations of the fused loops in which the producer has work."""
        return self.points.over(self.consumer_points.variables)

    @_fact
    def is_whole(self) -> bool:
        """Tells whether every iteration of the producer runs."""
        return self.nests.producer_points <= self.points

    @_fact
    def repeats(self) -> bool:
        """Tells whether some iteration of the producer would run more than once."""
        return not self.points.is_determined_by(self.nests.producer_points.variables)

    @property
    def is_tied(self) -> bool:
        """Tells whether the slice moves with the fused loops, rather than being the same in all."""
        extents = self.slice.extents.values()
        exprs = (*self.slice.values.values(), *(e for x in extents for e in (*x.lower, *x.upper)))
        fused_loops = {fused_loop.variable for fused_loop in self.fused_loops}
        return not self.inner_loops or any(
            atom in fused_loops for e in exprs for atom in e.variables()
        )

    def clipped(self) -> Proposal:
        """Returns the same proposal, cut down to the consumer's own iterations."""
        return replace(self, slice=replace(self.slice, runs_beside=False))

    def _absorbed_by(self, fused_loop: Loop) -> tuple[int, ...]:
        """Returns the producer's loops that merge into this one, and leave it their attributes."""
        band, absorbed = self.nests.producer_band, []
        for position, loop in enumerate(band):
            if loop.continues_parent or any(
                each in self.inner_loops for each in _op_at(band, position)
            ):
                continue
            atoms = set(self.slice.values[loop.variable].variables())
            followed = [
                each for each in self.fused_loops if each.variable in atoms
            ] or self.fused_loops
            if followed[-1] is fused_loop:
                absorbed.append(loop.number)
        return tuple(absorbed)

    def _producer_runs(self, dropped: frozenset[int]) -> Schedule:
        """Returns the schedule of the producer's slice, within one iteration of the fused loops."""
        band, values = self.nests.producer_band, self.slice.values
        fused_loops = () if self.slice.runs_beside else self._consumer_conditions
        schedule: Schedule = ()
        for position, loop in reversed(list(enumerate(band))):
            own = loop.body[:-1] if loop is not band[-1] else loop.body
            binding = tuple(
                (v.variable, values[v.variable])
                for v in band[: position + 1]
                if v.variable in values
            )
            where = (*fused_loops, *self._conditions_below(position))
            schedule = (Run(own, binding, where, dropped),) * bool(own) + schedule
            if loop.variable not in values:
                schedule = (Band(loop.variable, schedule, self._extent_of(loop), loop.is_parallel),)
        return schedule

    def _conditions_below(self, position: int) -> Iterator[Cases]:
        """Yields the conditions of the deeper loops that go. They also guard the ops above."""
        band = self.nests.producer_band
        known = {loop.variable for loop in (*self.fused_loops, *band[: position + 1])}
        for loop in band[position + 1 :]:
            cases = substituted(loop.cases, self.binding)
            atoms = (atom for case in cases for expr, _ in case for atom in expr.variables())
            if all(isinstance(atom, Parameter) or atom in known for atom in atoms):
                yield cases

    def _around(
        self, path: Sequence[Loop | Branch], producer_runs: Schedule, sunk: Schedule
    ) -> Schedule:
        """Rebuilds the nodes of `path`, with the producer at the start of the last one's body."""
        node, rest = path[0], path[1:]
        if isinstance(node, Branch):
            arms = (self._block(arm, rest, producer_runs, sunk) for arm in node.arms)
            return (Arms(node.number, tuple(arms)),)
        body = (
            self._block(node.body, rest, producer_runs, sunk)
            if rest
            else producer_runs + sunk + run(node.body)
        )
        return with_carried_values(node, (self._band(node, body),))

    def _block(
        self,
        nodes: Sequence[int],
        path: Sequence[Loop | Branch],
        producer_runs: Schedule,
        sunk: Schedule,
    ) -> Schedule:
        if path[0].number not in nodes:
            return run(nodes)
        at = nodes.index(path[0].number)
        if self.widens:  # The ops before a loop are needed only where the consumer runs.
            return self._around(path, producer_runs, sunk + self._sunk(nodes[:at]))
        return run(nodes[:at]) + self._around(path, producer_runs, sunk) + run(nodes[at + 1 :])

    def _sunk(self, nodes: Sequence[int]) -> Schedule:
        return run(nodes, where=self._consumer_conditions)

    def _band(self, loop: Loop, body: Schedule) -> Band:
        absorbs = self._absorbed_by(loop) if loop in self.fused_loops else ()
        is_separated = self.is_peeled and loop is self.fused_loops[-1]
        return Band(loop.variable, body, (), loop.is_parallel, absorbs, is_separated=is_separated)

    def schedule(
        self, keeps_producer: bool = False, dropped: frozenset[int] = frozenset()
    ) -> Schedule:
        """Returns the fused schedule. A kept producer's copy leaves out the `dropped` stores."""
        scop, producer, fused_loop = self.nests.scop, self.nests.producer, self.fused_loops[-1]
        producer_runs = self._producer_runs(dropped)
        if self.interchanged:
            fused = run(self.nests.consumer_band[len(self.interchanged) - 1].body)
            for loop in reversed(self.interchanged):
                fused = (self._band(loop, producer_runs + fused if loop is fused_loop else fused),)
        else:
            fused = self._around(
                [*scop.ancestors(fused_loop.number), fused_loop], producer_runs, ()
            )
        if keeps_producer:
            return run([producer.number]) + fused
        return with_carried_values(producer, fused)


def _op_at(band: Sequence[Loop], position: int) -> Iterator[Loop]:
    """Yields the variables of the op whose first variable is at `position`."""
    yield band[position]
    for loop in band[position + 1 :]:
        if not loop.continues_parent:
            return
        yield loop


def interchanges(nests: Nests) -> list[tuple[Loop, ...]]:
    """Returns orders of the consumer's band: an inner loop first, or the outermost moved in."""
    band: list[Loop] = []
    for loop, fused_loop in zip(nests.consumer_band[:_MAX_INTERCHANGED], nests.fused_loops):
        is_bare = not band or band[-1].body == (loop.number,)
        atoms = (atom for expr in (*loop.lower, *loop.upper) for atom in expr.variables())
        is_rectangular = not any(isinstance(atom, Variable) for atom in atoms)
        if (
            loop is not fused_loop
            or loop.is_parallel
            or loop.carried
            or not (is_bare and is_rectangular)
        ):
            break
        band.append(loop)
    orders = [(*band[1 : k + 1], band[0], *band[k + 1 :]) for k in range(len(band) - 1, 0, -1)]
    return orders + [(band[k], *band[:k], *band[k + 1 :]) for k in range(2, len(band))]
