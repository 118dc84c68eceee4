"""Finds a loop's partners, and the verdict on each pair."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import islice, tee

from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.domains import Level
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import PROOF, OutOfBudget, budget
from affine_lsp.polyhedral.points import Points
from affine_lsp.polyhedral.reordering import Reversal
from affine_lsp.transforms.fusion import cost
from affine_lsp.transforms.fusion.drafts import (
    alignments,
    blocks,
    interchanges,
    meeting_points,
    slices,
)
from affine_lsp.transforms.fusion.legality import Plan, Proof, Race, is_live
from affine_lsp.transforms.fusion.pairs import Pair, PairKey
from affine_lsp.transforms.fusion.placement import Pinned, Placement, can_be_repeated, placement_of
from affine_lsp.transforms.fusion.schedules import Draft, Schedule, completed

MAX_PAIR_ACCESSES = 400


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
    STRIDES = auto()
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
    is_index_for_index: bool = True  # how the loops were lined up to find a reversal

    @property
    def preferred(self) -> Option | None:
        return self.best if self.best and not self.best.drawback else None

    @property
    def reversal(self) -> Reversal | None:
        return self.blocker if isinstance(self.blocker, Reversal) and self.is_certain else None


def _drawback(plan: Plan, extra: float, needed: Points | None) -> Drawback | None:
    pair, schedule = plan.pair, plan.schedule
    settings = pair.consumer.scope.document.settings.fusion
    if extra > settings.compute_tolerance and not settings.maximal:
        return Drawback.EXTRA_COMPUTE
    if not pair.flows and (needed is None or (schedule.points & needed).is_empty):
        return Drawback.NO_REUSE
    if cost.overlap(schedule) < 0.5:
        return Drawback.LITTLE_OVERLAP
    if cost.attributes_after(plan).lost:
        return Drawback.ATTRIBUTES
    if cost.loses_parallelism(plan):
        return Drawback.SERIALIZES
    if cost.loses_contiguity(plan):
        return Drawback.STRIDES
    if cost.is_too_large(pair):
        return Drawback.TOO_LARGE
    return None


class _Search:
    """Tries schedules one by one, and remembers what it learned of each."""

    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        self.settings = pair.consumer.scope.document.settings.fusion
        self.placement = placement_of(pair)
        self.race: Race | None = None
        self._proofs: dict[tuple[object, ...], Iterator[Proof]] = {}
        self._results: dict[tuple[Proof, bool], Plan | Race | None] = {}

    @cached_property
    def _needed(self) -> Points | None:
        pair = self.pair
        links = pair.flows or pair.shared
        return meeting_points(pair, links)

    @cached_property
    def _met(self) -> Points | None:
        exact = [(a, b) for a, b in self.pair.conflicts if a.buffer == b.buffer]
        return meeting_points(self.pair, exact or self.pair.shared)

    def _drafts(self, base: Draft) -> Iterator[Draft]:
        if self._needed and not self.pair.producer.result_types:
            yield from slices(self.pair, base, self._needed)
            yield from blocks(self.pair, base, self._needed)
        yield from alignments(self.pair, base, self._met)

    def bases(self, order: tuple[Level, ...]) -> Iterator[Draft]:
        """Deepest first. The variables of one `affine.parallel` stay together."""
        hosts = order or self.pair.hosts
        for depth in range(1 if self.pair.producer.result_types else len(hosts), 0, -1):
            if depth == len(hosts) or hosts[depth].loop is not hosts[depth - 1].loop:
                yield Draft(hosts[:depth], {}, interchanged=order)

    def _is_fusion(self, schedule: Schedule) -> bool:
        draft = schedule.draft
        if self.pair.producer.result_types and not (schedule.keeps_order and schedule.is_whole):
            return False
        if not self.pair.flows and (schedule.repeats or not schedule.is_whole):
            return False
        if not draft.is_tied:
            return cost.extra_compute(schedule, False) <= self.settings.compute_tolerance
        return not draft.shift or cost.overlap(schedule) > 0.5

    def _new_proofs(self, base: Draft) -> Iterator[Proof]:
        seen, repeating = list[Draft](), []
        for draft in self._drafts(base):
            schedule = None if draft in seen else completed(self.pair, draft)
            seen.append(draft)
            if schedule and self._is_fusion(schedule):
                if schedule.repeats:
                    repeating.append(Proof(schedule))
                else:
                    yield Proof(schedule)
        yield from repeating

    def proofs(self, base: Draft) -> Iterator[Proof]:
        """Those that repeat nothing come first."""
        key = base.levels, base.interchanged
        self._proofs[key], proofs = tee(self._proofs.get(key) or self._new_proofs(base))
        return proofs

    def _options(
        self, order: tuple[Level, ...], keeps: bool, limit: float | None
    ) -> Iterator[Option]:
        placement = Placement() if keeps else self.placement
        if isinstance(placement, Pinned):
            return
        bases = self.bases(order)
        if limit is not None and not keeps and not order:
            bases = (b for b in bases if not cost.is_hopeless(self.pair, b.levels, limit))
        for proof in (proof for base in bases for proof in self.proofs(base)):
            extra = cost.extra_compute(proof.schedule, keeps)
            if (keeps and proof.schedule.consumer_guard) or (limit is not None and extra > limit):
                continue
            if keeps and not self._can_keep:
                return
            if (proof, keeps) not in self._results:
                self._results[proof, keeps] = proof.plan(placement, keeps)
            result = self._results[proof, keeps]
            if isinstance(result, Plan):
                yield Option(result, extra, _drawback(result, extra, self._needed))
            self.race = result if isinstance(result, Race) else self.race

    @cached_property
    def _is_opaque(self) -> bool:
        """Whether the nests conflict in a way that no order of their iterations can help."""
        return any(a.buffer != b.buffer or not a.memref for a, b in self.pair.conflicts)

    @cached_property
    def _can_keep(self) -> bool:
        pair = self.pair
        if not pair.flows or pair.producer.result_types or self._is_opaque:
            return False
        written = (access.buffer for access in pair.produced if access.writes)
        return any(is_live(buffer, pair) for buffer in written) and can_be_repeated(pair)

    def options(self, limit: float | None) -> Iterator[Option]:
        """Those with at most `limit` extra compute, in the order of preference.

        Loops are interchanged only if nothing else will do.
        """
        is_enabled = False
        for keeps in (False, True) if self.pair.flows else (False,):
            for option in self._options((), keeps, limit):
                is_enabled |= option.drawback is not Drawback.EXTRA_COMPUTE
                yield option
        if not is_enabled and self.pair.flows and not self._is_opaque:
            for order in interchanges(self.pair):
                yield from islice(self._options(order, False, limit), 1)

    def refusal(self) -> Verdict:
        """Why there is no option."""
        pair = self.pair
        verdict = Verdict(pair, blocker=Obstacle.SHAPE, is_producer=bool(pair.flows))
        if isinstance(self.placement, Pinned):
            causes = (edge.cause for edge in self.placement.edges)
            links = [cause for cause in causes if isinstance(cause, tuple)]
            is_certain = all(a.buffer == b.buffer and not (a.doubt or b.doubt) for a, b in links)
            return replace(verdict, blocker=self.placement, is_certain=is_certain)
        if self.race:
            return replace(verdict, blocker=self.race, is_certain=True)
        shallowest = list(self.bases(()))[-1:]
        blamed = [(p, found) for b in shallowest for p in self.proofs(b) if (found := p.blame())]
        if not blamed:
            return verdict
        proof, found = max(blamed, key=lambda item: item[0].rank(item[1])[0])
        values, hosts = proof.schedule.draft.values, proof.schedule.draft.levels
        is_plain = values.get(pair.producer_band[0].variable) == hosts[0].variable.expr
        is_certain = proof.is_certain(found)
        return replace(verdict, blocker=found, is_certain=is_certain, is_index_for_index=is_plain)


def _obstacle(pair: Pair) -> Obstacle | None:
    if not pair.producer_band or not pair.hosts:
        return Obstacle.BOUNDS
    is_serial = pair.producer.name == pair.consumer.name == "affine.for"
    return Obstacle.REDUCTION if pair.producer.result_types and not is_serial else None


def _verdict(pair: Pair, explains: bool) -> Verdict:
    if len(pair.produced) + len(pair.consumed) > MAX_PAIR_ACCESSES:
        raise OutOfBudget(f"the two loops have more than {MAX_PAIR_ACCESSES} accesses")
    is_producer = bool(pair.flows)
    if obstacle := _obstacle(pair):
        return Verdict(pair, blocker=obstacle, is_producer=is_producer)
    search, best = _Search(pair), None
    settings = search.settings
    for option in search.options(None if settings.maximal else settings.compute_tolerance):
        if (
            not option.drawback
            or option.drawback is Drawback.TOO_LARGE
            or not (pair.flows or pair.shared)
        ):
            return Verdict(pair, option, is_producer=is_producer)
        best = best or option
    if not explains:
        return Verdict(pair, is_producer=is_producer)
    best = best or next(search.options(None), None)
    return Verdict(pair, best, is_producer=is_producer) if best else search.refusal()


@memoized
def _remembered_verdict(key: PairKey) -> Verdict:
    pair = Pair(key.producer, key.consumer)
    try:
        with budget(PROOF):
            return _verdict(pair, key.explains)
    except OutOfBudget as error:
        return Verdict(pair, limit=str(error))


def verdict_on(producer: Op, consumer: Op, explains: bool = True) -> Verdict:
    return _remembered_verdict(PairKey(producer, consumer, explains))


@memoized
def _remembered_options(key: PairKey) -> list[Option]:
    best = _remembered_verdict(key).best
    if best is None:
        return []
    options = {_kind(best): best}
    with suppress(OutOfBudget):
        with budget(PROOF):
            found = list(_Search(Pair(key.producer, key.consumer)).options(None))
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
