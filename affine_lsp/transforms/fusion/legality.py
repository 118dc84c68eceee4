"""Proves a schedule legal. Only this module makes a `Plan`, and only a plan can be written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from affine_lsp.ir.memory.accesses import Access
from affine_lsp.ir.memory.aliasing import is_exposed
from affine_lsp.ir.memory.buffers import Buffer, Origin
from affine_lsp.ir.memory.domains import body_domain
from affine_lsp.ir.op_table import CONCURRENT
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.dependences import conflicting_pairs
from affine_lsp.polyhedral.points import points_of
from affine_lsp.polyhedral.reordering import (
    Moved,
    Reversal,
    doubt_inside,
    final_read,
    is_carried_at,
    keeps_dataflow,
    live_events,
    moved,
    privatized,
    reversal,
    stays_in_one_iteration,
    unmoved,
)
from affine_lsp.transforms.fusion.pairs import Link, Pair
from affine_lsp.transforms.fusion.placement import Placement
from affine_lsp.transforms.fusion.schedules import Schedule
from affine_lsp.transforms.fusion.storage import Private, is_only_used_by, private_buffer


@dataclass(frozen=True)
class Plan:
    schedule: Schedule
    placement: Placement
    keeps_producer: bool
    privates: tuple[Private, ...]
    dropped: tuple[Op, ...]  # stores that a copy of the producer need not repeat

    @property
    def pair(self) -> Pair:
        return self.schedule.pair

    @property
    def merges_completely(self) -> bool:
        return not self.schedule.inner_levels and not self.keeps_producer


@dataclass(frozen=True, slots=True)
class Race:
    """The consumer's `affine.parallel` would carry a dependence between the two."""

    first: Access
    second: Access


def _is_scratch(buffer: Buffer, nest: Op) -> bool:
    """Born and gone within one iteration of the nest's band."""
    value = buffer.value
    return bool(
        value and buffer.origin is Origin.LOCAL and nest.defines(value) and not is_exposed(buffer)
    )


def is_live(buffer: Buffer, pair: Pair) -> bool:
    """Whether anything else can see what the pair leaves in it."""
    if buffer not in pair.is_live:
        nests, outer = (pair.producer, pair.consumer), len(pair.outer)
        writes = [a for a in (*pair.produced, *pair.consumed) if a.writes and a.buffer == buffer]
        pair.is_live[buffer] = not _is_temporary(buffer, pair) and any(
            True for write in reversed(writes) for _ in live_events(write, nests, outer)
        )
    return pair.is_live[buffer]


def _is_temporary(buffer: Buffer, pair: Pair) -> bool:
    value = buffer.value
    return bool(value and value.home is pair.consumer.block and is_only_used_by(buffer, pair))


class Proof:
    def __init__(self, schedule: Schedule) -> None:
        self.schedule = schedule
        self.pair = schedule.pair
        self.outer = len(self.pair.outer)
        self._moved: dict[Access, Moved] = {}

    def _move(self, access: Access) -> Moved:
        if access not in self._moved:
            pair, draft = self.pair, self.schedule.draft
            if pair.producer.contains(access.op):
                result = moved(access, self.schedule.points, self.schedule.host)
            elif draft.interchanged:
                band = points_of(body_domain(pair.consumer_band[len(draft.interchanged) - 1].loop))
                order = [*pair.outer, *(level.variable for level in draft.interchanged)]
                result = moved(access, band.over(order), None)
            else:
                result = unmoved(access)
            self._moved[access] = result
        return self._moved[access]

    def _inside(self, accesses: Sequence[Access], nest: Op) -> list[tuple[Access, Access]]:
        pairs = conflicting_pairs(accesses, accesses)
        return [(a, b) for a, b in pairs if a.buffer != b.buffer or not _is_scratch(a.buffer, nest)]

    @cached_property
    def _disturbed(self) -> dict[Buffer, list[Link]]:
        """The conflicting accesses whose order the schedule may change."""
        pair, schedule, by_buffer = self.pair, self.schedule, dict[Buffer, list[Link]]()
        links = list(pair.conflicts)
        if self._is_permutation and not schedule.keeps_order:
            links += self._inside(pair.produced, pair.producer)
        if schedule.draft.interchanged:
            links += self._inside(pair.consumed, pair.consumer)
        for link in links:
            by_buffer.setdefault(link[0].buffer, []).append(link)
        return by_buffer

    @property
    def _is_permutation(self) -> bool:
        return not self.schedule.repeats and self.schedule.is_whole

    def _reversals(self, buffer: Buffer) -> Iterator[Reversal]:
        links, flow = self._disturbed.get(buffer, ()), self.pair.flow
        return filter(None, (reversal(self._move(a), self._move(b), flow) for a, b in links))

    def is_certain(self, found: Reversal) -> bool:
        start = self.pair.producer.start
        touches = (self._move(access).original for access in (found.source, found.sink))
        return found.source.buffer == found.sink.buffer and not any(
            doubt_inside(t, start) for t in touches
        )

    def _accesses_to(self, buffer: Buffer) -> list[Access]:
        return [a for a in (*self.pair.produced, *self.pair.consumed) if a.buffer == buffer]

    def _can_follow(self, buffer: Buffer) -> bool:
        """Whether it is known exactly who writes which of its cells."""
        start = self.pair.producer.start
        if buffer in self.pair.aliased:
            return False
        writes = (access for access in self._accesses_to(buffer) if access.writes)
        return not any(doubt_inside(self._move(write).original, start) for write in writes)

    def _holds_when_shared(self, buffer: Buffer, keeps_producer: bool) -> bool:
        if not self._can_follow(buffer):
            return False
        pair, accesses = self.pair, self._accesses_to(buffer)
        originals = [access for access in accesses if access.writes]
        reads = [self._move(access) for access in accesses if not access.writes]
        writes = list(map(self._move, originals))
        if keeps_producer:
            writes += [unmoved(access) for access in originals if pair.producer.contains(access.op)]
        if not keeps_dataflow(reads, writes, originals, pair.flow):
            return False
        if not originals or not is_live(buffer, pair):
            return True
        last = final_read(originals, (pair.producer, pair.consumer), self.outer)
        return last is None or keeps_dataflow([last], writes, originals, pair.flow)

    def _private(self, buffer: Buffer, keeps_producer: bool, is_in_order: bool) -> Private | None:
        pair, accesses = self.pair, self._accesses_to(buffer)
        depth = self.outer + self.schedule.depth
        host = self.schedule.draft.levels[-1].loop
        if not all(pair.producer.contains(a.op) or host.contains(a.op) for a in accesses):
            return None
        if not accesses[0].writes and not _is_temporary(buffer, pair):
            return None  # it starts by reading what was there before
        if keeps_producer:
            if any(access.writes and access.buffer == buffer for access in pair.consumed):
                return None
        elif buffer.origin is not Origin.LOCAL or is_live(buffer, pair):
            return None
        if not self._can_follow(buffer):
            return None
        new = list(map(self._move, accesses))
        is_temporary = not keeps_producer and _is_temporary(buffer, pair)
        if not (is_temporary and is_in_order and stays_in_one_iteration(new, depth)):
            own = [privatized(access, depth) for access in new]
            reads = [access for access in own if not access.touch.access.writes]
            writes = [access for access in own if access.touch.access.writes]
            originals = [access for access in accesses if access.writes]
            if not keeps_dataflow(reads, writes, originals, pair.flow, not is_temporary):
                return None
        return private_buffer(self.schedule, new, keeps_producer)

    def _race(self, ignored: set[Buffer]) -> Race | None:
        levels = enumerate(self.schedule.draft.levels, self.outer + 1)
        depths = [depth for depth, level in levels if level.loop.name in CONCURRENT]
        if not depths:
            return None
        pairs = [*self.pair.conflicts, *((b, a) for a, b in self.pair.conflicts)]
        for a, b in (*pairs, *self._inside(self.pair.produced, self.pair.producer)):
            is_shared = a.buffer not in ignored or a.buffer != b.buffer
            if is_shared and is_carried_at(self._move(a), self._move(b), depths):
                return Race(a, b)
        return None

    def _repeatable_stores(self) -> list[Access]:
        """The producer's stores to buffers that the fused nest has no other business with."""
        pair = self.pair
        busy = {a.buffer for a in pair.consumed} | {
            a.buffer for a in pair.produced if not a.writes or not a.is_transfer
        }
        return [a for a in pair.produced if a.buffer not in busy and self._can_follow(a.buffer)]

    def plan(self, placement: Placement, keeps_producer: bool) -> Plan | Race | None:
        """Where no conflict is reversed, no read can change; elsewhere dataflow decides."""
        pair, is_permutation = self.pair, self._is_permutation and not keeps_producer
        dropped = self._repeatable_stores() if keeps_producer else []
        buffers = list(self._disturbed)
        if not is_permutation:
            writes = (a for a in pair.produced if a.writes and a not in dropped)
            buffers += [a.buffer for a in writes if not _is_scratch(a.buffer, pair.producer)]
        passed, privates = {access.buffer for access, _ in pair.flows}, []
        # Those that cannot be followed are the quickest to refute.
        for buffer in sorted(dict.fromkeys(buffers), key=self._can_follow):
            is_in_order = is_permutation and not any(self._reversals(buffer))
            if buffer in passed and (private := self._private(buffer, keeps_producer, is_in_order)):
                privates.append(private)
            elif not is_in_order and not self._holds_when_shared(buffer, keeps_producer):
                return None
        if keeps_producer and not privates:
            return None
        if race := self._race({private.buffer for private in privates}):
            return race
        stores = tuple(access.op for access in dropped)
        return Plan(self.schedule, placement, keeps_producer, tuple(privates), stores)

    def blame(self) -> Reversal | None:
        """The most telling reversal that makes the schedule illegal."""
        if not self._is_permutation:
            return None
        found = [
            each
            for buffer in self._disturbed
            if (reversals := list(self._reversals(buffer)))
            if not self._holds_when_shared(buffer, keeps_producer=False)
            for each in reversals
        ]
        return max(found, key=self.rank, default=None)

    def rank(self, found: Reversal) -> tuple[bool, bool]:
        return self.pair.consumer.contains(found.sink.op), self.is_certain(found)
