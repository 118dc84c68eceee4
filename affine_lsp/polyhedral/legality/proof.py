"""Searches a change for what it would violate. `check` lists what a legal change has to keep."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, product

import islpy as isl

from affine_lsp.polyhedral.budget import budget, spend
from affine_lsp.polyhedral.legality.copies import Copy, copies_in, miscounted_events
from affine_lsp.polyhedral.legality.motion import (
    obstacle_to_motion,
    share_register,
    stores_and_exits,
    traps_first_anyway,
)
from affine_lsp.polyhedral.legality.ordering import keeps_order, race, reversal, were_concurrent
from affine_lsp.polyhedral.legality.places import (
    Enclosing,
    Place,
    RunPlace,
    place_schedule,
    runs_in,
)
from affine_lsp.polyhedral.legality.regrouping import commute, updates_in
from affine_lsp.polyhedral.legality.rolling import rolled
from affine_lsp.polyhedral.legality.sources import COMPARING_DATAFLOW, changed_reads, lost_write
from affine_lsp.polyhedral.legality.storage import outside_storage
from affine_lsp.polyhedral.legality.verdicts import (
    Fault,
    Refuted,
    Unknown,
    Violation,
    at_one_site,
    verdict_of,
)
from affine_lsp.polyhedral.model.events import (
    Events,
    Site,
    events_of,
    exits_and_traps,
    may_conflict,
    references_in,
)
from affine_lsp.polyhedral.relations.access_relation import shared_length
from affine_lsp.polyhedral.relations.conflicts import same_cell
from affine_lsp.polyhedral.relations.footprints import cells_by_iteration
from affine_lsp.polyhedral.schedule import Change, Run
from affine_lsp.polyhedral.scop import Scop, Statement


class Proof:
    """Holds what the searches for violations of one change have in common."""

    def __init__(self, scop: Scop, change: Change, places: Sequence[Place]) -> None:
        self.scop, self.change = scop, change
        self.statements = scop.statements_in(scop.roots)
        # An op that may wait for other iterations is judged by the number of its copies.
        may_wait = any(statement.may_not_return for statement in self.statements)
        if not may_wait and (shorter := rolled(change.schedule)) != change.schedule:
            places = place_schedule(scop, shorter)
        self.runs = runs_in(places)
        self.updates = updates_in(scop, self.runs)
        self.copies = {run: copies_in(run) for run in self.runs}
        self.storage = {storage.buffer: storage for storage in change.storage}
        self.sites: dict[int, list[Events]] = {}  # They are listed under their buffer.
        for events in references_in(scop, self.statements):
            self.sites.setdefault(events.reference.buffer, []).append(events)
        self._miscounted: dict[tuple[object, ...], isl.Set | None] = {}
        # It belongs to the buffer that was last compared.
        self.changed_dataflow: Violation | None = None

    def objection(self) -> Refuted | Unknown | None:
        """Returns the first refutation, or else the first doubt. None means that it is legal."""
        if reason := self._obstacle_in_gap():
            return Unknown(reason)
        doubt = None
        for violation in filter(None, self._searches()):
            verdict = verdict_of(violation)
            if isinstance(verdict, Refuted):
                return verdict
            doubt = doubt or verdict
        if not doubt and (reason := obstacle_to_motion(self.runs)):
            return Unknown(reason)
        if not doubt and self._parts_waiting_iterations():
            return Unknown(
                "an op in the parallel loop may wait for its other iterations, as a barrier does, "
                "so they have to run together"
            )
        return doubt

    def assumptions(self) -> frozenset[tuple[int, int]]:
        """Returns the pairs of buffers that the proof needs to be distinct, and only assumes so."""
        pairs = {*self._reordered_runs, *((a, b) for a, b, _ in self._concurrent_runs)}
        touched = {
            run: {(copy.buffer, copy.old.reference.writes) for copy in copies}
            for run, copies in self.copies.items()
        }
        reordered = {
            (min(a, b), max(a, b))
            for first, second in pairs
            for (a, a_writes), (b, b_writes) in product(touched[first], touched[second])
            if a_writes or b_writes
        }
        return self.scop.assumed_distinct & reordered

    def _searches(self) -> Iterator[Violation | None]:
        """Yields the outcome of each search in turn, those that explain a refusal best first."""
        for statement in filter(self._must_run_once, self.statements):
            yield self._miscount(statement)
        buffers = [buffer for buffer in self.sites if not self._is_confined_to_runs(buffer)]
        # What passes between two nests says more than what stays within one.
        for buffer in sorted(buffers, key=self._is_within_one_root):
            yield self._changed_values(buffer)
        for first, second in self._reordered_runs:
            for exit_, trap in _exits_and_traps(first, second):
                if not traps_first_anyway(exit_.old.statement, trap.old.statement, second):
                    yield reversal(exit_, trap, Fault.EARLY_TRAP)
            for store, exit_ in stores_and_exits(first, second):
                yield reversal(store, exit_, Fault.EARLY_TRAP)
        for first, second, depth in self._concurrent_runs:
            for a, b in product(self.copies[first], self.copies[second]):
                if may_conflict(a.old, b.old) and not self._have_own_buffers(a, b, depth):
                    yield race(a, b, depth)
            for exit_, trap in _exits_and_traps(first, second):
                yield race(exit_, trap, depth, Fault.EARLY_TRAP)

    @cached_property
    def _reordered_runs(self) -> list[tuple[RunPlace, RunPlace]]:
        """Lists the pairs of runs whose order may change, those of two different runs first."""
        pairs = [(a, b) for a, b in product(self.runs, repeat=2) if not keeps_order(a, b)]
        return sorted(pairs, key=lambda pair: pair[0] is pair[1])

    @cached_property
    def _concurrent_runs(self) -> list[tuple[RunPlace, RunPlace, int]]:
        """Lists the pairs of runs that the parallel band at some depth would newly run at once."""
        return [
            (first, second, depth)
            for first, second in product(self.runs, repeat=2)
            for depth in range(shared_length(first.bands, second.bands))
            if first.bands[depth].band.is_parallel and not were_concurrent(first, second, depth)
        ]

    def _parts_waiting_iterations(self) -> bool:
        """Tells whether a parallel loop around an op that may not return would be split."""
        waiting = [(s.number, run) for run in self.runs for s in run.statements if s.may_not_return]
        copies = Counter(number for number, _ in waiting)
        for number, run in waiting:
            bands = (place.band for place in run.bands if place.band.is_parallel)
            whole = {b.counter.loop for b in bands if not (b.is_unrolled or b.is_separated)}
            for loop in (self.scop.loop(each.loop) for each in run.domain.variables):
                if loop.is_parallel and (loop.number not in whole or copies[number] > 1):
                    return True
        return False

    def _obstacle_in_gap(self) -> str | None:
        """Returns why the ops between two roots stand in the way of the change, if they do."""
        scop = self.scop
        first_root_stays = self.change.schedule[:1] == (Run(scop.roots[:1]),)
        if not first_root_stays:
            return None if scop.gap.is_passable else "an op between the two loops has to stay there"
        first_root = scop.extent(scop.roots[0])
        for copy in (copy for run in self.runs[1:] for copy in self.copies[run]):
            if copy.old.site.statement in first_root and copy.buffer in scop.gap.overwritten:
                return "an op between the two loops overwrites what the first one touches"
        return None

    def _is_within_one_root(self, buffer: int) -> bool:
        """Tells whether only one of the scop's nests touches the buffer."""
        first_root = self.scop.extent(self.scop.roots[0])
        return len({events.site.statement in first_root for events in self.sites[buffer]}) == 1

    def _is_confined_to_runs(self, buffer: int) -> bool:
        """Tells whether each run that touches the buffer allocates it, and has all its uses."""
        allocation = self.scop.buffers[buffer].allocation
        if allocation is None or any(buffer in pair for pair in self.scop.aliases):
            return False
        users = {allocation, *(events.site.statement for events in self.sites[buffer])}
        runs = (run for run in self.runs if not users.isdisjoint(run.numbers))
        return all(users <= run.numbers - run.run.without for run in runs)

    def _private_depth(self, copy: Copy) -> int:
        """Returns how many bands around the copy give each iteration a new private buffer."""
        storage, counters = self.storage.get(copy.buffer), copy.place.counters
        return counters.index(storage.counter) + 1 if storage and storage.counter in counters else 0

    def _have_own_buffers(self, first: Copy, second: Copy, depth: int) -> bool:
        """Tells whether two iterations of the band at `depth` use two instances of one buffer."""
        if first.buffer != second.buffer:
            return False
        return self._private_depth(first) > depth or self._is_confined_to_runs(first.buffer)

    def _must_run_once(self, statement: Statement) -> bool:
        """Tells whether a statement may be neither repeated nor left out.

        That holds for one that may not return. It also holds for an alloc, since a second run of it
        would give a buffer that the relations know nothing of.
        """
        allocated = (b for b in self.sites if self.scop.buffers[b].allocation == statement.number)
        return statement.may_not_return or not all(map(self._is_confined_to_runs, allocated))

    def _miscount(self, statement: Statement) -> Violation | None:
        """Finds iterations in which the statement would not run exactly once."""
        events = events_of(self.scop, Site(statement.number))
        runs = [run for run in self.runs if statement.number in run.numbers - run.run.without]
        runs = [run for run in runs if not run.run.free]  # A sunk store only repeats the last.
        key = (*runs, statement.domain)
        if key not in self._miscounted:
            self._miscounted[key] = miscounted_events(events, [Copy(run, events) for run in runs])
        wrong = self._miscounted[key]
        return None if wrong is None else at_one_site(Fault.MISCOUNTED, events, wrong)

    def _reversals(self, buffer: int) -> Iterator[Violation]:
        """Yields each conflict with an access to the buffer that the new order would reverse."""
        for first, second in self._reordered_runs:
            for source in (copy for copy in self.copies[first] if copy.buffer == buffer):
                for sink in self.copies[second]:
                    if not may_conflict(source.old, sink.old) or share_register(source, sink):
                        continue
                    ends = source.old.site.statement, sink.old.site.statement
                    if sink.buffer == buffer and commute(self.updates, *ends):
                        continue
                    if found := reversal(source, sink):
                        yield found

    def _changed_values(self, buffer: int) -> Violation | None:
        """Finds a read of the buffer that would see another value, or a live cell that would.

        If each write runs once and no conflict is reversed, there is none. Otherwise, and for a
        private buffer, the dataflow decides.
        """
        writes = tuple(events for events in self.sites[buffer] if events.reference.writes)
        miscount = next(filter(None, (self._miscount(write.statement) for write in writes)), None)
        later_reversals = self._reversals(buffer)
        disorder = miscount or next(later_reversals, None)
        if not disorder and buffer not in self.storage:
            return None
        if self._has_exact_dataflow(buffer):
            with budget(COMPARING_DATAFLOW) as account:
                changed = self._changed_dataflow(buffer, writes, is_in_order=not disorder)
            spend(account.spent)
            self.changed_dataflow = changed
            if changed is None or miscount or not disorder:
                return changed
        elif miscount:
            write = next(each for each in writes if each.statement is miscount.source.statement)
            return at_one_site(Fault.MISCOUNTED, write, write.points.set)
        elif not disorder:
            first, last = self.sites[buffer][0], self.sites[buffer][-1]
            pairs = partial(same_cell, first.relation, last.relation)
            disorder = Violation(Fault.LOST_VALUE, first, last, pairs)
        # A reversed conflict is the plainest way to show it, and a certain one is the best.
        return next(filter(_is_certain, chain([disorder], later_reversals)), disorder)

    def _has_exact_dataflow(self, buffer: int) -> bool:
        """Tells whether it is known exactly which event writes which of the buffer's cells."""
        in_registers = (each.load for run in self.runs for each in run.run.accumulators)
        if any(self.scop.statement(load).references[0].buffer == buffer for load in in_registers):
            return False
        aliases = (other for other in self.sites if (buffer, other) in self.scop.aliases)
        others = [events for other in aliases for events in self.sites[other]]
        writes = [events for events in self.sites[buffer] if events.reference.writes]
        is_aliased = any(writes or events.reference.writes for events in others)
        return not is_aliased and all(write.is_exact for write in writes)

    def _changed_dataflow(
        self, buffer: int, old_writes: tuple[Events, ...], is_in_order: bool
    ) -> Violation | None:
        """Finds a read of the buffer that would get another source, or a last write that is lost.

        `is_in_order` says that each write runs once and that no conflict is reversed.
        """
        # The copies are grouped by the band whose private buffer they use, if there is one.
        groups: dict[Enclosing | None, list[Copy]] = {}
        for copy in chain.from_iterable(self.copies.values()):
            if copy.buffer == buffer:
                depth = self._private_depth(copy)
                groups.setdefault(copy.place.bands[depth - 1] if depth else None, []).append(copy)
        facts = self.scop.buffers[buffer]
        only_moves_cells = is_in_order and len(groups) == 1 and not facts.has_contents
        for band, copies in groups.items():
            if band and (outside := outside_storage(self.storage[buffer], copies)):
                return outside
            if band and only_moves_cells and _has_one_iteration_per_cell(copies, band.depth):
                continue  # All that happens to a cell then happens there, as it did before.
            if changed := changed_reads(copies, old_writes, band.depth if band else 0):
                return changed
        if not facts.is_live:
            return None
        return lost_write([c for c in groups.get(None, ()) if c.old.reference.writes], old_writes)


def _has_one_iteration_per_cell(copies: Sequence[Copy], depth: int) -> bool:
    """Tells whether no two iterations of the `depth` outermost bands touch the same cell."""
    return cells_by_iteration((copy.relation for copy in copies), depth).is_injective()


def _exits_and_traps(first: RunPlace, second: RunPlace) -> Iterator[tuple[Copy, Copy]]:
    """Pairs each op of `first` that may not return with each of `second` that may fail too."""
    for exit_, trap in exits_and_traps(first.scop, first.statements, second.statements):
        yield Copy(first, exit_), Copy(second, trap)


def _is_certain(violation: Violation) -> bool:
    return isinstance(verdict_of(violation), Refuted)
