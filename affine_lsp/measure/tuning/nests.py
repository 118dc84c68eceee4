"""Chooses the plan for a nest by timing the best few, each cut out as a kernel of its own."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.loops.actions import why_unwritable
from affine_lsp.features.loops.locating import path_of
from affine_lsp.features.optimizing.accumulators import carry_crowded_accumulators
from affine_lsp.features.optimizing.trials import Trial
from affine_lsp.features.optimizing.vectors import vectorize_within_rows
from affine_lsp.ir.ops import Op
from affine_lsp.ir.reading.reader import counted
from affine_lsp.measure.building import Executable
from affine_lsp.measure.errors import BenchError
from affine_lsp.measure.kernels import Kernel
from affine_lsp.measure.timing import Effort, Timing, Workbench, duration_text
from affine_lsp.measure.tuning.contests import Contests, likeness
from affine_lsp.measure.tuning.copies import with_steps
from affine_lsp.measure.tuning.cutting import Cut, cut_of, kernel_for
from affine_lsp.measure.tuning.probing import Probe
from affine_lsp.measure.tuning.variants import first_choices, neighbours_of, proven_among
from affine_lsp.measure.workloads import Workload, workload_for
from affine_lsp.polyhedral.check import Proven
from affine_lsp.transforms.cost.comparison import Comparison
from affine_lsp.transforms.cost.model import cost_after, cost_of
from affine_lsp.transforms.search.candidates import Candidate, candidates_for
from affine_lsp.transforms.search.tuning import Tuning, tunings_of
from affine_lsp.transforms.steps.attempts import Attempt, region_of_loop
from affine_lsp.transforms.steps.plans import Plan
from affine_lsp.transforms.work import run_count

_FIRST_PLANS, _NEIGHBOURS, _FINALISTS = 6, 4, 3
_CLOSE = 1.3  # A plan that is slower than the best by more than this is not timed again.
_GLANCE = Effort(rounds=1, seconds=0.02, checks_signs=False)
_FINAL = Effort(rounds=3, seconds=0.02, checks_signs=False)


@dataclass(frozen=True)
class _Entrant:
    plan: Plan | None  # None stands for the nest as it is.
    program: Executable
    timing: Timing


@dataclass(frozen=True)
class _Winner:
    plan: Plan
    before: float  # The times are in seconds.
    after: float


def _finish(trial: Trial, _: Op) -> None:
    vectorize_within_rows(trial, 0)
    carry_crowded_accumulators(trial)


def _tuning(nest: Op, plan: Plan) -> Tuning:
    region, machine = region_of_loop(nest), nest.scope.document.settings.machine
    proven = plan.verdict
    assert isinstance(proven, Proven)
    speed = Comparison(cost_of(region.scop, machine), cost_after(proven, machine))
    return Tuning(plan, proven, Attempt(region, plan.moves[-1].step, proven), speed)


@dataclass
class _Contest:
    """Holds the versions of one nest that have been built and timed."""

    bench: Workbench
    cut: Cut
    workload: Workload
    entrants: list[_Entrant] = field(default_factory=list)

    def _finished(self, kernel: Kernel) -> Kernel:
        """Takes the steps that `optimize` ends with, without which a jam may be very slow."""
        settings = self.cut.nest.scope.document.settings
        return self.bench.prepare(with_steps(kernel, settings, _finish))

    def _kernel(self, plan: Plan | None) -> Kernel | BenchError:
        try:
            if plan is None:
                return self._finished(kernel_for(self.cut))
            tuning = _tuning(self.cut.nest, plan)
            if why_unwritable(tuning.attempt.region, tuning.proven):
                return BenchError("the plan cannot be written")
            return self._finished(kernel_for(self.cut, tuning.attempt.splices()))
        except (BenchError, EditRefused) as error:
            return BenchError(str(error))

    def enter(self, plans: Sequence[Plan | None]) -> None:
        """Times each plan once. Raises `BenchError` only if the nest as it is cannot be timed."""
        programs = self.bench.build([self._kernel(plan) for plan in plans], self.workload)
        for plan, program, timing in zip(plans, programs, self.bench.time(programs, _GLANCE)):
            if isinstance(timing, Timing) and isinstance(program, Executable):
                self.entrants.append(_Entrant(plan, program, timing))
            elif plan is None and isinstance(timing, BenchError):
                raise timing

    @property
    def ranking(self) -> list[_Entrant]:
        return sorted(self.entrants, key=lambda each: each.timing.seconds)

    def winner(self) -> _Winner | None:
        """Times the leaders again, in turns. Of two that are level, the simpler plan wins."""
        original, limit = self.entrants[0], _CLOSE * self.ranking[0].timing.seconds
        close = [each for each in self.ranking if each.timing.seconds <= limit]
        finalists = [each for each in self.entrants if each in (*close[:_FINALISTS], original)]
        again = [each for each in finalists if each in close] if close[1:] else []
        timings = {each: each.timing for each in finalists}
        for each, timing in zip(again, self.bench.time([each.program for each in again], _FINAL)):
            if isinstance(timing, Timing):
                timings[each] = timing
        best = original
        for each in sorted(
            finalists, key=lambda each: len(each.plan.scop.nodes) if each.plan else 0
        ):
            if timings[each].beats(timings[best]):
                best = each
        if best.plan is None:
            return None
        return _Winner(best.plan, timings[original].seconds, timings[best].seconds)


@dataclass
class Tuner:
    """It stands in for `tunings_of`. Nests of one shape and size are timed once."""

    bench: Workbench
    contests: Contests[_Winner]
    say: Callable[[str], None]

    def tunings(
        self, probe: Probe, nest: Op, is_final: bool, least_gain: float
    ) -> Iterator[Tuning]:
        scop, machine = region_of_loop(nest).scop, nest.scope.document.settings.machine
        if cost_of(scop, machine).cycles * run_count(nest) <= least_gain:
            return
        if not (candidates := candidates_for(scop, machine, is_final)):
            return
        try:
            winner = self._winner(probe, nest, candidates)
        except BenchError as error:
            for tuning in tunings_of(nest, is_final, least_gain):
                yield replace(tuning, remark=f"not measured, since {error}")
            return
        if winner:
            times = f"{duration_text(winner.before)} to {duration_text(winner.after)}"
            remark = f"measured {winner.before / winner.after:.2f} times as fast, from {times}"
            yield replace(_tuning(nest, winner.plan), remark=remark)

    def _winner(self, probe: Probe, nest: Op, candidates: Sequence[Candidate]) -> _Winner | None:
        cut = cut_of(nest)
        numbers = probe.numbers_for(cut)
        # Before and after fusion a nest has other candidates, unless it is a contraction.
        choices = tuple(each.score for each in candidates)
        hold = partial(self._hold_contest, cut, numbers, candidates)
        return self.contests.winner((likeness(cut), numbers, choices), hold)

    def _hold_contest(
        self, cut: Cut, numbers: tuple[Sequence[int], ...], candidates: Sequence[Candidate]
    ) -> _Winner | None:
        tried: set[object] = set()
        plans = proven_among(first_choices(candidates), _FIRST_PLANS, tried)
        if not plans:
            return None
        contest = _Contest(
            self.bench, cut, workload_for(self.bench.prepare(kernel_for(cut)), *numbers)
        )
        contest.enter([None, *plans])
        leader = next((each.plan for each in contest.ranking if each.plan), None)
        if leader and not self.contests.is_out_of_time:
            contest.enter(list(proven_among(neighbours_of(plans[leader]), _NEIGHBOURS, tried)))
        winner = contest.winner()
        gain = (
            f"the best is {winner.before / winner.after:.2f} times as fast"
            if winner
            else "none wins"
        )
        timed = counted(len(contest.entrants) - 1, "plan")
        self.say(f"Timed {timed} for {path_of(cut.nest)}: {gain}")
        return winner
