"""The search for what a change would violate. `check` says what is looked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import chain, product

from affine_lsp.polyhedral.budget import Question, budget, spend
from affine_lsp.polyhedral.legality.events import (
    Copy,
    Events,
    Site,
    cells_by_iteration,
    events_of,
    iterations_run,
    may_meet,
    references_in,
    repeats_any,
    runs_all,
    same_cell,
    shared_length,
)
from affine_lsp.polyhedral.legality.ordering import keeps_order, race, reversal, were_concurrent
from affine_lsp.polyhedral.legality.places import (
    Enclosing,
    Place,
    RunPlace,
)
from affine_lsp.polyhedral.legality.sources import changed_reads, lost_write
from affine_lsp.polyhedral.legality.storage import outside_storage
from affine_lsp.polyhedral.legality.verdicts import (
    Fault,
    Refuted,
    Unknown,
    Violation,
    at_one_site,
    verdict_of,
)
from affine_lsp.polyhedral.schedule import Change, Run
from affine_lsp.polyhedral.scop import Scop, Statement

_COMPARING_DATAFLOW = Question(3_000_000, step_scale=8)  # its subtractions are long steps


class Proof:
    def __init__(self, scop: Scop, change: Change, places: Sequence[Place]) -> None:
        self.scop, self.change, self.places = scop, change, places
        self.runs = [run for place in places for run in place.runs()]
        self.storage = {storage.buffer: storage for storage in change.storage}
        self.old: dict[int, list[Events]] = {}
        for events in references_in(scop, scop.statements_in(scop.roots)):
            self.old.setdefault(events.reference.buffer, []).append(events)
        self.copies = {
            run: [Copy(run, events) for events in references_in(scop, run.statements)]
            for run in self.runs
        }
        self._counts: dict[tuple[object, ...], Violation | None] = {}
        self.changed_dataflow: Violation | None = None  # in the buffer that was last compared

    def objection(self) -> Refuted | Unknown | None:
        if reason := self._obstacle_in_gap():
            return Unknown(reason)
        doubt = None
        for violation in self._violations():
            verdict = verdict_of(violation)
            if isinstance(verdict, Refuted):
                return verdict
            doubt = doubt or verdict
        if not doubt and self._parts_waiting_iterations():
            return Unknown(
                "an op in the parallel loop may wait for its other iterations, as a barrier does, "
                "so they have to run together"
            )
        return doubt

    def _parts_waiting_iterations(self) -> bool:
        """Whether a parallel loop around an op that may not return would not stay a single one."""
        waiting = [(s.number, run) for run in self.runs for s in run.statements if s.may_not_return]
        copies = Counter(number for number, _ in waiting)
        for number, run in waiting:
            opened = (self.scop.loop(v.loop) for v in run.domain.variables)
            bands = (place.band for place in run.bands if place.band.is_parallel)
            kept = {b.counter.loop for b in bands if not (b.is_unrolled or b.is_separated)}
            if any(v.is_parallel and (v.number not in kept or copies[number] > 1) for v in opened):
                return True
        return False

    def _obstacle_in_gap(self) -> str | None:
        """The first root either stays where it is, or moves past the ops after it."""
        scop = self.scop
        if self.change.schedule[:1] != (Run(scop.roots[:1]),):
            return None if scop.gap.is_passable else "an op between the two loops has to stay there"
        moved = (copy.old for run in self.runs[1:] for copy in self.copies[run])
        first = scop.extent(scop.roots[0])
        if any(
            e.site.statement in first and e.reference.buffer in scop.gap.overwritten for e in moved
        ):
            return "an op between the two loops overwrites what the first one touches"
        return None

    def _violations(self) -> Iterator[Violation]:
        buffers = [buffer for buffer in self.old if not self._is_confined_to_runs(buffer)]
        found = chain(
            map(
                self._miscount,
                filter(self._must_run_once, self.scop.statements_in(self.scop.roots)),
            ),
            map(self._on_buffer, sorted(buffers, key=self._is_within_one_root)),
            self._early_traps(),
            self._races(),
        )
        return filter(None, found)

    def _is_within_one_root(self, buffer: int) -> bool:
        """What passes between two nests explains a refusal best, and so is looked at first."""
        first = self.scop.extent(self.scop.roots[0])
        return len({events.site.statement in first for events in self.old[buffer]}) == 1

    def _copies_of(self, buffer: int) -> list[Copy]:
        copies = (copy for run in self.runs for copy in self.copies[run])
        return [copy for copy in copies if copy.old.reference.buffer == buffer]

    def _is_confined_to_runs(self, buffer: int) -> bool:
        """Whether each run that touches the buffer allocates its own, and runs all of its uses."""
        allocation = self.scop.buffers[buffer].allocation
        if allocation is None or any(buffer in pair for pair in self.scop.aliases):
            return False
        users = {allocation, *(events.site.statement for events in self.old[buffer])}
        runs = (run for run in self.runs if not users.isdisjoint(run.numbers))
        return all(users <= run.numbers - run.run.without for run in runs)

    def _must_run_once(self, statement: Statement) -> bool:
        """A second run of an alloc would give a buffer that the relations know nothing of."""
        buffers = (b for b in self.old if self.scop.buffers[b].allocation == statement.number)
        return statement.may_not_return or not all(map(self._is_confined_to_runs, buffers))

    def _miscount(self, statement: Statement) -> Violation | None:
        """Unless the statement runs exactly once in each of its iterations."""
        events = events_of(self.scop, Site(statement.number))
        runs = [run for run in self.runs if statement.number in run.numbers - run.run.without]
        key = (*runs, statement.domain)
        if key not in self._counts:
            copies = [Copy(run, events) for run in runs]
            bad = events.points.set if not copies or repeats_any(copies) else None
            if bad is None and not runs_all(copies):
                bad = events.points.set.subtract(iterations_run(copies).set)
            is_wrong = bad is not None and not bad.is_empty()
            self._counts[key] = (
                at_one_site(Fault.MISCOUNTED, events, bad) if bad is not None and is_wrong else None
            )
        found = self._counts[key]
        return found and Violation(found.fault, events, events, found.find_pairs)

    @cached_property
    def _disturbed_runs(self) -> list[tuple[RunPlace, RunPlace]]:
        """Those whose order may change; the pairs of two different runs come first."""
        pairs = [(a, b) for a, b in product(self.runs, repeat=2) if not keeps_order(a, b)]
        return sorted(pairs, key=lambda pair: pair[0] is pair[1])

    def _reversals(self, buffer: int) -> Iterator[Violation | None]:
        for first, second in self._disturbed_runs:
            for source in self.copies[first]:
                if source.old.reference.buffer == buffer:
                    sinks = (sink for sink in self.copies[second] if _may_conflict(source, sink))
                    yield from (reversal(source, sink) for sink in sinks)

    def _on_buffer(self, buffer: int) -> Violation | None:
        writes = tuple(events for events in self.old[buffer] if events.reference.writes)
        miscount = next(filter(None, (self._miscount(write.statement) for write in writes)), None)
        reversals = filter(None, self._reversals(buffer))
        found = miscount or next(reversals, None)
        if not found and buffer not in self.storage:
            return None
        if not self._has_exact_dataflow(buffer):
            doubted = (self.old[buffer][0], self.old[buffer][-1])
            found = found or Violation(Fault.LOST_VALUE, *doubted, partial(same_cell, *doubted))
            if found.fault is Fault.MISCOUNTED:
                write = next(e for e in writes if e.statement is found.source.statement)
                return at_one_site(Fault.MISCOUNTED, write, write.points.set)
            certain = (each for each in chain([found], reversals) if _is_certain(each))
            return next(certain, found)
        with budget(_COMPARING_DATAFLOW) as account:
            changed = self._changed_dataflow(buffer, writes, is_in_order=not found)
        spend(account.spent)
        self.changed_dataflow = changed
        if changed is None or miscount or not found:
            return changed
        # A reversed conflict is the plainest way to show it.
        return next(filter(_is_certain, chain([found], reversals)), found)

    def _has_exact_dataflow(self, buffer: int) -> bool:
        """Whether it is known exactly who writes which of its cells."""
        others = [e for b in self.old if (buffer, b) in self.scop.aliases for e in self.old[b]]
        writes = [events for events in self.old[buffer] if events.reference.writes]
        is_aliased = any(writes or events.reference.writes for events in others)
        return not is_aliased and all(write.is_exact for write in writes)

    def _private_depth(self, copy: Copy) -> int:
        """Of the loop in whose iterations the copy uses a private buffer; 0 if it uses none."""
        storage, counters = self.storage.get(copy.old.reference.buffer), copy.place.counters
        return counters.index(storage.counter) + 1 if storage and storage.counter in counters else 0

    def _changed_dataflow(
        self, buffer: int, old_writes: tuple[Events, ...], is_in_order: bool
    ) -> Violation | None:
        facts, groups = self.scop.buffers[buffer], dict[Enclosing | None, list[Copy]]()
        for copy in self._copies_of(buffer):
            depth = self._private_depth(copy)
            groups.setdefault(copy.place.bands[depth - 1] if depth else None, []).append(copy)
        # Where each cell then lives in one iteration, all happens there as it did before.
        may_skip = is_in_order and len(groups) == 1 and not facts.has_contents
        for band, copies in groups.items():
            depth = band.depth if band else 0
            if band and (outside := outside_storage(self.storage[buffer], copies)):
                return outside
            is_local = may_skip and band and cells_by_iteration(copies, depth).is_injective()
            if not is_local and (changed := changed_reads(copies, old_writes, depth)):
                return changed
        if not facts.is_live or not old_writes:
            return None
        return lost_write([c for c in groups.get(None, ()) if c.old.reference.writes], old_writes)

    def _whole_statements(self, run: RunPlace, traps_too: bool) -> list[Copy]:
        chosen = (s for s in run.statements if s.may_not_return or (traps_too and s.may_trap))
        return [Copy(run, events_of(self.scop, Site(each.number))) for each in chosen]

    def _early_traps(self) -> Iterator[Violation | None]:
        for first, second in self._disturbed_runs:
            for source in self._whole_statements(first, traps_too=False):
                for sink in self._whole_statements(second, traps_too=True):
                    yield reversal(source, sink, Fault.EARLY_TRAP)

    @cached_property
    def _concurrent_runs(self) -> list[tuple[RunPlace, RunPlace, int]]:
        """The pairs that a parallel loop, at that depth, would newly run at the same time."""
        return [
            (first, second, depth)
            for first, second in product(self.runs, repeat=2)
            for depth, place in enumerate(first.bands[: shared_length(first.bands, second.bands)])
            if place.band.is_parallel and not were_concurrent(first, second, depth)
        ]

    def _races(self) -> Iterator[Violation | None]:
        for first, second, depth in self._concurrent_runs:
            for a, b in product(self.copies[first], self.copies[second]):
                is_private = a.old.reference.buffer == b.old.reference.buffer and (
                    self._private_depth(a) > depth
                    or self._is_confined_to_runs(a.old.reference.buffer)
                )
                if not is_private and _may_conflict(a, b):
                    yield race(a, b, depth)
            for source in self._whole_statements(first, traps_too=False):
                for sink in self._whole_statements(second, traps_too=True):
                    if found := race(source, sink, depth):
                        yield Violation(
                            Fault.EARLY_TRAP, found.source, found.sink, found.find_pairs
                        )

    def assumptions(self) -> frozenset[tuple[int, int]]:
        pairs = {*self._disturbed_runs, *(pair[:2] for pair in self._concurrent_runs)}
        touched = {
            run: {(copy.old.reference.buffer, copy.old.reference.writes) for copy in copies}
            for run, copies in self.copies.items()
        }
        reordered = {
            (min(a, b), max(a, b))
            for first, second in pairs
            for (a, a_writes), (b, b_writes) in product(touched[first], touched[second])
            if a_writes or b_writes
        }
        return self.scop.assumed_distinct & reordered


def _may_conflict(first: Copy, second: Copy) -> bool:
    a, b = first.old, second.old
    return (a.reference.writes or b.reference.writes) and may_meet(a, b)


def _is_certain(violation: Violation) -> bool:
    return isinstance(verdict_of(violation), Refuted)
