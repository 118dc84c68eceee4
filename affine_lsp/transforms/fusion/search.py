"""Tries the ways to fuse the two nests of a scop, best first. `check` judges each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice, tee

from affine_lsp.polyhedral.check import Proven, Verdict
from affine_lsp.polyhedral.generation.codegen import needs_extremes
from affine_lsp.polyhedral.legality.verdicts import Fault, Refuted, Unknown
from affine_lsp.polyhedral.probes import smallest_storage
from affine_lsp.polyhedral.schedule import Schedule, Storage
from affine_lsp.polyhedral.scop import Loop, Role
from affine_lsp.transforms.cost.bodies import Limit
from affine_lsp.transforms.cost.comparison import NEGLIGIBLE_CYCLES
from affine_lsp.transforms.fusion import cost
from affine_lsp.transforms.fusion.judging import (
    Drawback,
    Fusion,
    FusionProblem,
    invites_interchange,
    judged,
    may_pay_in_order,
)
from affine_lsp.transforms.fusion.nests import Nests
from affine_lsp.transforms.fusion.proposals import Proposal, interchanges
from affine_lsp.transforms.fusion.slices import aligned_slices, needed_slices
from affine_lsp.transforms.fusion.storage import check_with_storage, contracted, contractible
from affine_lsp.transforms.work import trips

_TIE = 1.1


class FusionObstacle(Enum):
    BOUNDS = auto()  # A loop's range is not affine.
    REDUCTION = auto()  # The producer has results that the consumer cannot carry.
    SHAPE = auto()  # No schedule that can be written keeps the values.


@dataclass(frozen=True, slots=True)
class Outcome:
    nests: Nests
    best: Fusion | None = None
    blocker: Refuted | Unknown | FusionObstacle | None = None
    is_index_for_index: bool = True  # It tells how the loops were lined up to find the blocker.


class _Search:
    """Remembers the proposals at each depth, and the verdict on each."""

    def __init__(self, problem: FusionProblem, nests: Nests) -> None:
        self.problem, self.nests, self.scop = problem, nests, problem.scop
        self._proposals: dict[tuple[object, ...], Iterator[Proposal]] = {}
        self._verdicts: dict[tuple[Proposal, bool], Verdict] = {}

    def depths(self, order: tuple[Loop, ...]) -> Iterator[tuple[Loop, ...]]:
        """Yields the fused loops for each depth, deepest first. An `affine.parallel` is whole."""
        fused_loops = order or self.nests.fused_loops
        for depth in range(1 if self.nests.producer.carried else len(fused_loops), 0, -1):
            if depth == len(fused_loops) or not fused_loops[depth].continues_parent:
                yield fused_loops[:depth]

    def _guesses(
        self, fused_loops: tuple[Loop, ...], order: tuple[Loop, ...]
    ) -> Iterator[Proposal]:
        nests = self.nests
        yield from (
            Proposal(nests, fused_loops, each, order)
            for each, _ in needed_slices(nests, fused_loops)
        )
        can_widen = (order or nests.consumer_band)[
            : len(fused_loops)
        ] == fused_loops and not fused_loops[0].reduces
        for aligned, shift in aligned_slices(nests, fused_loops):
            proposal = Proposal(nests, fused_loops, aligned, order, shift)
            if can_widen and proposal.widens:
                yield proposal
            yield proposal.clipped()

    def _is_fusion(self, proposal: Proposal) -> bool:
        nests = self.nests
        if proposal.is_empty:
            return False
        if (nests.producer.carried or not nests.flows) and (
            proposal.repeats or not proposal.is_whole
        ):
            return False
        if proposal.repeats and nests.is_updated:
            return False
        if not proposal.is_tied and any(
            trips(self.scop, fused_loop) != 1 for fused_loop in proposal.fused_loops
        ):
            return cost.extra_compute(proposal, False) <= self.problem.settings.compute_tolerance
        return not proposal.shift or cost.overlap(proposal) > 0.5

    def _new_proposals(
        self, fused_loops: tuple[Loop, ...], order: tuple[Loop, ...]
    ) -> Iterator[Proposal]:
        seen, repeating = [], []
        for proposal in self._guesses(fused_loops, order):
            if proposal.slice not in seen:
                seen.append(proposal.slice)
                if not self._is_fusion(proposal):
                    continue
                if proposal.repeats:
                    repeating.append(proposal)
                else:
                    yield proposal
        yield from repeating

    def proposals(
        self, fused_loops: tuple[Loop, ...], order: tuple[Loop, ...]
    ) -> Iterator[Proposal]:
        """Returns the proposals at one depth. Those that repeat nothing come first."""
        key = len(fused_loops), *(loop.number for loop in order)
        self._proposals[key], found = tee(
            self._proposals.get(key) or self._new_proposals(fused_loops, order)
        )
        return found

    def _may_be_private(self, buffer: int, outer: Loop, keeps: bool) -> bool:
        consumed = [events for events in self.nests.consumed if events.reference.buffer == buffer]
        if not all(outer.variable in events.variables for events in consumed):
            return False
        is_written_again = any(events.reference.writes for events in consumed)
        is_needed = is_written_again if keeps else self.scop.buffers[buffer].is_live
        return not is_needed and contractible(self.scop, buffer)

    def _storage(self, proposal: Proposal, schedule: Schedule, keeps: bool) -> list[Storage]:
        """Returns the private buffers. A kept producer's copy needs them even at full size."""
        outer = proposal.fused_loops[-1]
        passed = dict.fromkeys(source.reference.buffer for source, _ in self.nests.flows)
        private = [buffer for buffer in passed if self._may_be_private(buffer, outer, keeps)]
        if keeps:
            return [smallest_storage(self.scop, schedule, b, outer.variable) for b in private]
        return contracted(self.scop, schedule, private, outer.variable)

    def _needless_stores(self) -> frozenset[int]:
        """Returns the producer's stores to buffers that the fused nest does not otherwise touch."""
        produced = self.nests.produced
        busy = {events.reference.buffer for events in self.nests.consumed}
        busy |= {e.reference.buffer for e in produced if e.statement.role is not Role.STORE}
        return frozenset(e.site.statement for e in produced if e.reference.buffer not in busy)

    def _judge(self, proposal: Proposal, keeps: bool) -> Verdict:
        """Checks a proposal with as many private buffers as are legal."""
        schedule = proposal.schedule(keeps, self._needless_stores() if keeps else frozenset())
        storage = self._storage(proposal, schedule, keeps)
        verdict = check_with_storage(self.scop, schedule, storage, needs_some=keeps)
        if self.problem.has_extremes or not isinstance(verdict, Proven):
            return verdict
        if needs_extremes(verdict.code):
            return Unknown("this file is spelled for an MLIR that cannot compute the bounds")
        return verdict

    def verdict(self, proposal: Proposal, keeps: bool) -> Verdict:
        if (proposal, keeps) not in self._verdicts:
            self._verdicts[proposal, keeps] = self._judge(proposal, keeps)
        return self._verdicts[proposal, keeps]

    def _fusion(self, proposal: Proposal, keeps: bool, extra: float) -> Fusion | None:
        if not isinstance(verdict := self.verdict(proposal, keeps), Proven):
            return None
        return judged(self.problem, proposal, verdict, keeps, extra)

    def _peeled(self, fusion: Fusion) -> Fusion:
        """Peels the fused loop where a guard keeps it from being vectorized, and that matters."""
        speed = fusion.speed
        loss = (speed.after.compute - speed.before.compute) * self.problem.runs
        if fusion.is_guarded and speed.new_limit is Limit.GUARD and loss > NEGLIGIBLE_CYCLES:
            proposal = replace(fusion.proposal, is_peeled=True)
            peeled = self._fusion(proposal, fusion.keeps_producer, fusion.extra_compute)
            if peeled and peeled.speed.after.cycles < speed.after.cycles and not peeled.drawback:
                return peeled
        return fusion

    def _can_keep(self) -> bool:
        nests = self.nests
        if not nests.flows or nests.producer.carried or nests.is_opaque:
            return False
        written = (events.reference.buffer for events in nests.produced if events.reference.writes)
        return any(self.scop.buffers[buffer].is_live for buffer in written)

    def _fusions(
        self, order: tuple[Loop, ...], keeps: bool, limit: float | None
    ) -> Iterator[Fusion]:
        if not (self._can_keep() if keeps else self.scop.gap.is_passable):
            return
        for fused_loops in self.depths(order):
            if (
                limit is not None
                and not keeps
                and not order
                and cost.is_hopeless(self.nests, fused_loops, limit)
            ):
                continue
            for proposal in self.proposals(fused_loops, order):
                extra = cost.extra_compute(proposal, keeps)
                is_in_vain = limit is not None and (extra > limit or cost.only_wraps(proposal))
                if is_in_vain or (keeps and proposal.widens):
                    continue
                if fusion := self._fusion(proposal, keeps, extra):
                    yield self._peeled(fusion)

    def fusions(self, limit: float | None) -> Iterator[Fusion]:
        """Yields those with at most `limit` extra compute, in the order of preference.

        Loops are interchanged only if nothing else pays.
        """
        is_enabled = is_found = False
        for keeps in (False, True):
            for fusion in self._fusions((), keeps, limit):
                is_found = True
                is_enabled |= not invites_interchange(fusion, self.problem)
                yield fusion
        if not is_enabled and (self.nests.flows or is_found) and not self.nests.is_opaque:
            for order in interchanges(self.nests):
                if limit is None or may_pay_in_order(self.nests, order, self.problem):
                    yield from islice(self._fusions(order, False, limit), 1)

    def refusal(self) -> Outcome:
        """Returns the most telling reason for which there is no fusion."""
        nests, failed = self.nests, dict[Proposal, Refuted | Unknown]()
        for (proposal, keeps), verdict in self._verdicts.items():
            if not keeps and not isinstance(verdict, Proven) and verdict.violation:
                if verdict.violation.fault is Fault.RACE:
                    return Outcome(nests, blocker=verdict)
                failed[proposal] = verdict
        shallowest = min((len(fused_loops) for fused_loops in self.depths(())), default=0)
        reordered = [
            (proposal, verdict, verdict.violation.sink in nests.consumed)
            for proposal, verdict in failed.items()
            if proposal.depth == shallowest and not proposal.interchanged
            if verdict.violation and verdict.violation.fault in (Fault.REVERSED, Fault.EARLY_TRAP)
            if proposal.is_whole and not proposal.repeats
        ]
        if not reordered:
            return Outcome(nests, blocker=FusionObstacle.SHAPE)
        proposal, verdict, _ = max(reordered, key=lambda each: each[2])
        first = proposal.slice.values.get(nests.producer.variable)
        return Outcome(nests, None, verdict, first == proposal.fused_loops[0].variable.expr)


def _obstacle(nests: Nests) -> FusionObstacle | None:
    producer = nests.producer
    if not nests.producer_band or not nests.fused_loops:
        return FusionObstacle.BOUNDS
    is_stuck = producer.reduces or (producer.carried and nests.consumer.is_parallel)
    return FusionObstacle.REDUCTION if is_stuck else None


def _fastest(fusions: Sequence[Fusion]) -> Fusion:
    """Picks the first fusion that peels nothing, among those that are about the fastest."""
    least = min(fusion.speed.after.cycles for fusion in fusions)
    tied = (fusion for fusion in fusions if fusion.speed.after.cycles <= least * _TIE)
    return min(tied, key=lambda fusion: fusion.proposal.is_peeled)


def best_fusion(problem: FusionProblem, explains: bool) -> Outcome:
    """Returns the fusion that pays best. With `explains`, the next best or the blocker will do.

    The first that pays ends the search, unless it trades compute for memory or the other way round.
    """
    nests, settings = Nests(problem.scop), problem.settings
    if obstacle := _obstacle(nests):
        return Outcome(nests, blocker=obstacle)
    search, best, paying = _Search(problem, nests), None, list[Fusion]()
    for fusion in search.fusions(None if settings.maximal else settings.compute_tolerance):
        if fusion.drawback in (None, Drawback.TOO_LARGE) or not (nests.flows or nests.shared):
            paying.append(fusion)
            stake = fusion.speed.after.cycles * problem.runs
            is_plain_gain = fusion.speed.loses_nothing and not fusion.proposal.is_peeled
            is_plain_gain &= not invites_interchange(fusion, problem)
            if is_plain_gain or stake < NEGLIGIBLE_CYCLES or settings.maximal:
                break
        elif not best or (best.drawback is Drawback.SLOWER and _fastest([best, fusion]) is fusion):
            best = fusion
    if paying:
        return Outcome(nests, _fastest(paying))
    if not explains:
        return Outcome(nests)
    if best is None and (best := next(search.fusions(None), None)) and not best.drawback:
        # The search above ruled it out without a proof, and so does that of `fix`.
        reason = Drawback.REORDERS if best.proposal.interchanged else Drawback.LITTLE_OVERLAP
        best = replace(best, drawback=reason)
    return Outcome(nests, best) if best else search.refusal()


def all_fusions(problem: FusionProblem) -> list[Fusion]:
    return list(_Search(problem, Nests(problem.scop)).fusions(None))
