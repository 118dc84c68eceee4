"""Judges two loops of a file: it searches their scop, and ties the result back to their ops."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

from affine_lsp.editing.nests.headers import attribute_table, can_compute_bounds
from affine_lsp.editing.nests.writer import write
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.accesses import accesses_in
from affine_lsp.ir.memory.assumptions import Assumptions, assumptions_between
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import PROOF, OutOfBudget, Question, budget
from affine_lsp.polyhedral.function.gathering import (
    TOO_FAR_APART,
    Gathering,
    Pinned,
    gather,
    ops_between,
    overwritten_between,
)
from affine_lsp.polyhedral.function.liveness import dead_and_fresh
from affine_lsp.polyhedral.legality.verdicts import Refuted, Unknown
from affine_lsp.polyhedral.model.events import Events
from affine_lsp.polyhedral.model.extraction import (
    ScopRegion,
    Surroundings,
    assumptions_of,
    region_of,
)
from affine_lsp.syntax.spans import Splice
from affine_lsp.transforms.fusion.judging import Fusion, FusionProblem
from affine_lsp.transforms.fusion.pairs import Pair, is_too_large
from affine_lsp.transforms.fusion.search import FusionObstacle, Outcome, all_fusions, best_fusion
from affine_lsp.transforms.work import run_count, trips

MAX_PAIR_ACCESSES = 400


@dataclass(frozen=True, slots=True)
class PairContext:
    """Holds a pair as its search sees it."""

    pair: Pair
    region: ScopRegion
    gathering: Gathering | Pinned
    problem: FusionProblem

    def access(self, events: Events) -> Access | None:
        return self.region.accesses.get(events.site)


@dataclass(frozen=True, slots=True)
class Option:
    context: PairContext
    fusion: Fusion

    @property
    def loops(self) -> Sequence[Op]:
        return self.context.pair

    @property
    def place(self) -> Op:
        """Gives the loop in whose place the fused one will stand."""
        pair, gathering = self.context.pair, self.context.gathering
        rises = isinstance(gathering, Gathering) and gathering.is_at_first
        return pair.producer if rises and not self.fusion.keeps_producer else pair.consumer

    def splices(self) -> list[Splice]:
        gathering = self.context.gathering
        movable = gathering if isinstance(gathering, Gathering) else Gathering()
        return write(self.context.region, self.fusion.proven, movable)

    @property
    def assumptions(self) -> Assumptions:
        """Gives what the proof assumes, and what lets the nest cross the ops in between."""
        pair, gathering = self.context.pair, self.context.gathering
        moved = [pair.producer] if self.place is pair.consumer else [pair.consumer]
        if isinstance(gathering, Gathering) and not self.fusion.keeps_producer:
            moved += gathering.displaced
        between = list(ops_between(pair.producer, pair.consumer.start))
        crossed = [*between, *[pair.consumer] * bool(moved[1:])]
        groups = ([a for op in ops for a in accesses_in(op)] for ops in (moved, crossed))
        return assumptions_of(
            self.context.region, self.fusion.proven.assumptions
        ) | assumptions_between(*groups)


@dataclass(frozen=True, slots=True)
class FusionVerdict:
    """Says that a fusion is proven (`best`), blocked (`blocker`) or given up (`limit`)."""

    pair: Pair
    context: PairContext | None = None
    best: Option | None = None
    blocker: Refuted | Unknown | Pinned | FusionObstacle | None = None
    limit: str | None = None
    is_producer: bool = False
    is_index_for_index: bool = True  # It tells how the loops were lined up to find the blocker.

    @property
    def preferred(self) -> Option | None:
        return self.best if self.best and not self.best.fusion.drawback else None

    @property
    def is_far_apart(self) -> bool:
        """Nobody expects such loops to fuse, as with two layers of a model that use one mask."""
        return self.limit == TOO_FAR_APART

    @property
    def is_certain(self) -> bool:
        """Tells whether the blocker is real, and not just one that cannot be ruled out."""
        if not isinstance(self.blocker, Pinned):
            return isinstance(self.blocker, Refuted)
        causes = [edge.cause for edge in self.blocker.edges]
        conflicts = [cause for cause in causes if isinstance(cause, tuple)]
        is_exact = all(a.buffer == b.buffer and not (a.doubt or b.doubt) for a, b in conflicts)
        return is_exact and not any(isinstance(cause, Op) for cause in causes)


@memoized
def _context(pair: Pair) -> PairContext:
    producer, consumer = pair.producer, pair.consumer
    if pair.size > MAX_PAIR_ACCESSES:
        raise OutOfBudget(f"the two loops have more than {MAX_PAIR_ACCESSES} accesses")
    with budget(PROOF):
        gathering = gather(producer, consumer)
        written = dict.fromkeys(access.buffer for access in pair.produced if access.writes)
        dead, fresh = dead_and_fresh([producer, consumer], written)
        overwritten = overwritten_between(producer, consumer) if written.keys() - dead else ()
    surroundings = Surroundings(dead, fresh, isinstance(gathering, Gathering), overwritten)
    region = region_of([producer, consumer], surroundings)
    has_extremes = can_compute_bounds(region)
    settings = consumer.scope.document.settings
    problem = FusionProblem(
        region.scop,
        settings.fusion,
        attribute_table(region),
        has_extremes,
        is_too_large(pair),
        settings.machine,
        run_count(consumer),
    )
    return PairContext(pair, region, gathering, problem)


def _search_budget(problem: FusionProblem) -> Question:
    return PROOF.at_depth(max(len(node.domain.variables) for node in problem.scop.nodes))


@lru_cache(maxsize=256)
def _outcome(problem: FusionProblem, explains: bool) -> tuple[Outcome, bool] | str:
    """Searches once for each problem, and also tells whether the first nest feeds the second.

    A text names a limit that was met.
    """
    try:
        with budget(_search_budget(problem)):
            outcome = best_fusion(problem, explains)
            return outcome, bool(outcome.nests.flows)
    except OutOfBudget as error:
        return str(error)


def verdict_on(producer: Op, consumer: Op, explains: bool = True) -> FusionVerdict:
    """Judges two loops. Unless it `explains`, only a fusion that pays is of interest."""
    pair = Pair(producer, consumer)
    try:
        context = _context(pair)
    except OutOfBudget as error:
        return FusionVerdict(pair, limit=str(error))
    if isinstance(found := _outcome(context.problem, explains), str):
        return FusionVerdict(pair, limit=found)
    outcome, is_producer = found
    blocker: Refuted | Unknown | Pinned | FusionObstacle | None = outcome.blocker
    if blocker is FusionObstacle.SHAPE and isinstance(context.gathering, Pinned):
        blocker = context.gathering
    best = Option(context, outcome.best) if outcome.best else None
    return FusionVerdict(
        pair, context, best, blocker, None, is_producer, outcome.is_index_for_index
    )


@lru_cache(maxsize=64)
def _alternatives(problem: FusionProblem) -> list[Fusion]:
    with suppress(OutOfBudget), budget(_search_budget(problem)):
        return all_fusions(problem)
    return []


def _kind(fusion: Fusion) -> tuple[object, ...]:
    proposal = fusion.proposal
    order = tuple(loop.number for loop in proposal.interchanged)
    long_hosts = sum(
        trips(proposal.nests.scop, fused_loop) != 1 for fused_loop in proposal.fused_loops
    )
    return long_hosts, fusion.keeps_producer, proposal.repeats, order


def _rank(option: Option) -> tuple[bool, float]:
    return bool(option.fusion.drawback), option.fusion.speed.after.cycles


def options_for(best: Option) -> list[Option]:
    """Returns the best fusion, and then one for each other depth and strategy."""
    options = {_kind(best.fusion): best}
    for fusion in _alternatives(best.context.problem):
        options.setdefault(_kind(fusion), Option(best.context, fusion))
    _, *others = options.values()
    return [best, *sorted(others, key=_rank)]
