"""Finds a loop's partners, and the verdict on each pair."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import islice

from affine_lsp.fusion import cost
from affine_lsp.fusion.drafts import alignments, interchanges, meeting_points, slices
from affine_lsp.fusion.legality import Plan, Proof, Race, is_live
from affine_lsp.fusion.pairs import Pair, PairKey
from affine_lsp.fusion.placement import Pinned, Placement, can_be_repeated, placement_of
from affine_lsp.fusion.schedules import Draft, Schedule, completed
from affine_lsp.ir.domains import Level
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import OutOfBudget, budget
from affine_lsp.polyhedral.reordering import Reversal

MAX_PAIR_ACCESSES = 400
PAIR_BUDGET = 3_000_000


class Obstacle(Enum):
    BOUNDS = auto()  # a loop's range is not affine
    REDUCTION = auto()  # the producer has results that the consumer cannot carry
    SHAPE = auto()  # no schedule that can be written keeps the values


class Drawback(Enum):
    EXTRA_COMPUTE = auto()
    NO_REUSE = auto()
    LITTLE_OVERLAP = auto()
    ATTRIBUTES = auto()
    SERIALIZES = auto()
    TOO_LARGE = auto()


@dataclass(frozen=True, slots=True)
class Option:
    plan: Plan
    extra_compute: float
    drawback: Drawback | None


@dataclass(frozen=True, slots=True)
class Verdict:
    """Proven (`best`), refuted or unproven (`blocker`), or given up (`limit`)."""

    pair: Pair
    best: Option | None = None
    blocker: Reversal | Race | Pinned | Obstacle | None = None
    is_certain: bool = False  # that the blocker is real
    limit: str | None = None
    is_producer: bool = False

    @property
    def preferred(self) -> Option | None:
        return self.best if self.best and not self.best.drawback else None

    @property
    def reversal(self) -> Reversal | None:
        return self.blocker if isinstance(self.blocker, Reversal) and self.is_certain else None


def _drawback(plan: Plan, extra: float) -> Drawback | None:
    pair, schedule = plan.pair, plan.schedule
    settings = pair.consumer.scope.document.settings.fusion
    if extra > settings.compute_tolerance and not settings.maximal:
        return Drawback.EXTRA_COMPUTE
    if not pair.flows and not pair.shared_reads:
        return Drawback.NO_REUSE
    if cost.overlap(schedule) < 0.5:
        return Drawback.LITTLE_OVERLAP
    if cost.attributes_after(plan).lost:
        return Drawback.ATTRIBUTES
    if cost.loses_parallelism(plan):
        return Drawback.SERIALIZES
    if len(pair.produced) + len(pair.consumed) > cost.MAX_FUSED_ACCESSES:
        return Drawback.TOO_LARGE
    return None


class _Search:
    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        self.placement = placement_of(pair)
        self.blockers: list[tuple[int, Reversal | Race, bool]] = []
        links = pair.flows or pair.shared_reads
        self._needed = meeting_points(pair, links) if not pair.producer.result_types else None

    def _drafts(self, base: Draft) -> Iterator[Draft]:
        pair = self.pair
        if self._needed:
            yield from slices(pair, base, self._needed)
        yield from alignments(pair, base, meeting_points(pair, pair.conflicts or pair.shared_reads))

    def _bases(self, order: tuple[Level, ...]) -> Iterator[Draft]:
        """Deepest first. The variables of one `affine.parallel` stay together."""
        hosts = order or self.pair.hosts
        for depth in range(1 if self.pair.producer.result_types else len(hosts), 0, -1):
            if depth == len(hosts) or hosts[depth].loop is not hosts[depth - 1].loop:
                yield Draft(hosts[:depth], {}, interchanged=order)

    def _can_be_written(self, schedule: Schedule) -> bool:
        if self.pair.producer.result_types and not (schedule.keeps_order and schedule.is_whole):
            return False
        return not schedule.draft.shift or cost.overlap(schedule) > 0.5

    def proofs(self, order: tuple[Level, ...]) -> Iterator[Proof]:
        """At each depth, those that repeat nothing come first."""
        for base in self._bases(order):
            seen, repeating = list[Draft](), []
            for draft in self._drafts(base):
                schedule = None if draft in seen else completed(self.pair, draft)
                seen.append(draft)
                if schedule and self._can_be_written(schedule):
                    if schedule.repeats:
                        repeating.append(Proof(schedule))
                    else:
                        yield Proof(schedule)
            yield from repeating

    def options(
        self, order: tuple[Level, ...], keeps: bool, limit: float | None
    ) -> Iterator[Option]:
        """Those whose extra compute is at most `limit`."""
        pair = self.pair
        placement = Placement() if keeps else self.placement
        if isinstance(placement, Pinned):
            return
        if keeps and (pair.producer.result_types or not can_be_repeated(pair)):
            return
        if keeps and not any(
            is_live(access.buffer, pair) for access in pair.produced if access.writes
        ):
            return
        for proof in self.proofs(order):
            schedule = proof.schedule
            if (keeps or not pair.flows) and (
                schedule.consumer_guard if keeps else schedule.repeats or not schedule.is_whole
            ):
                continue
            extra = cost.extra_compute(schedule, keeps)
            if limit is not None and extra > limit:
                continue
            result = proof.plan(placement, keeps)
            if isinstance(result, Plan):
                yield Option(result, extra, _drawback(result, extra))
            elif result and not order:
                is_certain = isinstance(result, Race) or proof.is_certain(result)
                self.blockers.append((schedule.depth, result, is_certain))

    def all_options(self, limit: float | None) -> Iterator[Option]:
        """In the order of preference. Loops are interchanged only if nothing else will do."""
        is_enabled = False
        for keeps in (False, True) if self.pair.flows else (False,):
            for option in self.options((), keeps, limit):
                is_enabled |= option.drawback is not Drawback.EXTRA_COMPUTE
                yield option
        if not is_enabled and self.pair.flows:
            for order in interchanges(self.pair):
                yield from islice(self.options(order, False, limit), 1)


def _obstacle(pair: Pair) -> Obstacle | None:
    if not pair.producer_band or not pair.hosts:
        return Obstacle.BOUNDS
    is_serial = pair.producer.name == pair.consumer.name == "affine.for"
    return Obstacle.REDUCTION if pair.producer.result_types and not is_serial else None


def _verdict(pair: Pair) -> Verdict:
    if len(pair.produced) + len(pair.consumed) > MAX_PAIR_ACCESSES:
        raise OutOfBudget(f"the two loops have more than {MAX_PAIR_ACCESSES} accesses")
    is_producer = bool(pair.flows)
    if obstacle := _obstacle(pair):
        return Verdict(pair, blocker=obstacle, is_producer=is_producer)
    search, settings = _Search(pair), pair.consumer.scope.document.settings.fusion
    best = None
    for option in search.all_options(None if settings.maximal else settings.compute_tolerance):
        if not option.drawback or option.drawback in (Drawback.TOO_LARGE, Drawback.NO_REUSE):
            return Verdict(pair, option, is_producer=is_producer)
        best = best or option
    if best := best or next(search.all_options(None), None):
        return Verdict(pair, best, is_producer=is_producer)
    if isinstance(search.placement, Pinned):
        causes = (edge.cause for edge in search.placement.edges)
        pairs = [cause for cause in causes if isinstance(cause, tuple)]
        is_certain = all(a.buffer == b.buffer and not a.doubt and not b.doubt for a, b in pairs)
        return Verdict(pair, None, search.placement, is_certain, is_producer=is_producer)
    if not search.blockers:
        return Verdict(pair, blocker=Obstacle.SHAPE, is_producer=is_producer)
    _, blocker, is_certain = min(search.blockers, key=lambda found: found[0])
    return Verdict(pair, None, blocker, is_certain, is_producer=is_producer)


@memoized
def _remembered_verdict(key: PairKey) -> Verdict:
    pair = Pair(key.producer, key.consumer)
    try:
        with budget(PAIR_BUDGET):
            return _verdict(pair)
    except OutOfBudget as error:
        return Verdict(pair, limit=str(error))


def verdict_on(producer: Op, consumer: Op) -> Verdict:
    return _remembered_verdict(PairKey(producer, consumer))


@memoized
def _remembered_options(key: PairKey) -> list[Option]:
    best = _remembered_verdict(key).best
    if best is None:
        return []
    options = {_kind(best): best}
    with suppress(OutOfBudget):
        with budget(PAIR_BUDGET):
            found = list(_Search(Pair(key.producer, key.consumer)).all_options(None))
        for option in found:
            options.setdefault(_kind(option), option)
    return list(options.values())


def _kind(option: Option) -> tuple[object, ...]:
    schedule = option.plan.schedule
    is_recomputed = schedule.repeats
    return schedule.depth, option.plan.keeps_producer, is_recomputed, schedule.draft.interchanged


def options_for(producer: Op, consumer: Op) -> list[Option]:
    """The best, then one for each other depth and strategy."""
    return _remembered_options(PairKey(producer, consumer))
