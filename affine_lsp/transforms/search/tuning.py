"""Finds the best plans for a nest that are legal, and that still pay once they are laid out."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.check import Proven
from affine_lsp.transforms.cost.comparison import Comparison
from affine_lsp.transforms.cost.model import Cost, cost_after, cost_of
from affine_lsp.transforms.search.candidates import MARGIN, Candidate, candidates_for
from affine_lsp.transforms.search.register_tiles import RegisterTile, register_tiles_for
from affine_lsp.transforms.search.tile_shapes import TileSize
from affine_lsp.transforms.steps.attempts import Attempt, region_of_loop
from affine_lsp.transforms.steps.plans import PLANNING_ERRORS, Plan
from affine_lsp.transforms.steps.tile import TILE
from affine_lsp.transforms.steps.unroll_jam import UNROLL_JAM
from affine_lsp.transforms.work import run_count

_MAX_TRIES = 6  # The plans for one nest that may turn out illegal, or worse than their outlines.


@dataclass(frozen=True, slots=True)
class Tuning:
    """Describes a proven plan that is expected to pay."""

    plan: Plan
    proven: Proven
    attempt: Attempt
    speed: Comparison
    remark: str = ""  # What timing the plan has shown, for the user.


@dataclass(frozen=True, slots=True)
class Tiling:
    """Describes a register tile to try.

    The cost model judges its text, unless timing has shown a gain.
    """

    tile: RegisterTile
    remark: str = ""  # What timing the tile has shown, for the user.


class Chooser(NamedTuple):
    """Says what to do with a nest, by the cost model or by timing. Both yield the best first."""

    tunings: Callable[[Op, bool, float], Iterator[Tuning]]
    tilings: Callable[[Op], Iterator[Tiling]]


def _shares_refusal(candidate: Candidate, refused: Plan) -> bool:
    """Tells whether the candidate has the step that made `refused` illegal, or one like it."""
    move = refused.moves[-1]
    if move.step.kind is UNROLL_JAM:
        handle = move.before.derivation.counter_of(move.loop.variable)
        return any(jam.handle == handle for jam in candidate.jams)
    return any(
        (other.before, other.loop) == (move.before, move.loop)
        and (other.step == move.step or other.step.kind is move.step.kind is TILE)
        for other in candidate.ordered.plan.moves
    )


def _is_no_better(candidate: Candidate, failed: Candidate) -> bool:
    is_same_order = candidate.ordered.plan is failed.ordered.plan
    return is_same_order and len(candidate.jams) <= len(failed.jams)


def cycles_to_beat(nest: Op, before: Cost, least_gain: float) -> float:
    """Returns what a new version of the nest may cost at most, to be worth the longer text."""
    return min(before.cycles / MARGIN, before.cycles - least_gain / run_count(nest))


def tunings_of(nest: Op, is_final: bool, least_gain: float) -> Iterator[Tuning]:
    """Yields them best first. `least_gain` is in cycles, over all the runs of the nest."""
    machine, region = nest.scope.document.settings.machine, region_of_loop(nest)
    before = cost_of(region.scop, machine)
    limit = cycles_to_beat(nest, before, least_gain)
    candidates = list(candidates_for(region.scop, machine, is_final)) if limit > 0 else []
    for _ in range(_MAX_TRIES):
        if not candidates:
            return
        candidate = candidates.pop(0)
        try:
            plan = candidate.plan()
        except PLANNING_ERRORS:
            continue
        if not isinstance(plan.verdict, Proven):
            refused = next(prefix for prefix in plan.prefixes if not prefix.is_proven)
            candidates = [each for each in candidates if not _shares_refusal(each, refused)]
            continue
        after = cost_after(plan.verdict, machine)
        if after.cycles < limit:
            attempt = Attempt(region, plan.moves[-1].step, plan.verdict)
            yield Tuning(plan, plan.verdict, attempt, Comparison(before, after))
        candidates = [each for each in candidates if not _is_no_better(each, candidate)]


def tilings_of(nest: Op) -> Iterator[Tiling]:
    machine = nest.scope.document.settings.machine
    return map(Tiling, register_tiles_for(region_of_loop(nest).scop, TileSize(), machine))


BY_MODEL = Chooser(tunings_of, tilings_of)
