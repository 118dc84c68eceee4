"""Runs two versions on one input after another, until one shows a difference."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from affine_lsp.equivalence.doubts import Doubt
from affine_lsp.equivalence.interpreter.inputs import Inputs, Style
from affine_lsp.equivalence.interpreter.numbers import wrapped
from affine_lsp.equivalence.interpreter.program import Program
from affine_lsp.equivalence.interpreter.runs import Run, program_of
from affine_lsp.equivalence.interpreter.stops import OutOfWork, Stuck, Undefined
from affine_lsp.equivalence.linkage import llvm_attributes
from affine_lsp.equivalence.model.interface import Version
from affine_lsp.equivalence.witnesses.agreement import agreement_of
from affine_lsp.equivalence.witnesses.changes import changes_between, likeliest
from affine_lsp.equivalence.witnesses.instances import (
    RunParameters,
    Sizes,
    is_assumed,
    parameters_of,
    with_shared_sizes,
)
from affine_lsp.equivalence.witnesses.results import Different, Fault, NoDifference, Obstacle
from affine_lsp.equivalence.witnesses.trials import (
    Evidence,
    Trial,
    circles_of,
    is_complete,
)
from affine_lsp.equivalence.witnesses.wrapping import has_wrapping_data, wrapping_inputs
from affine_lsp.ir.callers import callers_of
from affine_lsp.ir.memory.domains import Cases
from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import Value
from affine_lsp.ir.symbols import is_function, is_private
from affine_lsp.ir.types import INDEX_BITS, MemRef

# Work counts the ops that are run. A million take about a second.
_TINY_RUN, _ALL_TINY_RUNS = 12_000, 250_000
_SHORT_RUN, _ALL_SHORT_RUNS = 150_000, 450_000
_SETTING_UP = 200  # Each run is charged this much besides its ops.
_MAX_SLOWDOWN = 1000  # A second version that runs so many times as long may never end.
_MAX_GROWTHS = 16
_MAX_LONG_SIZES = 2
_NOT_MODELLED = "is not modelled"

# Most differences show on the first two kinds of data, so all sizes get those first. Two orders of
# a short sum often round alike, so later rounds draw again.
_ROUNDS = (
    (Style.WILD, Style.TAME),
    (Style.BINARY, Style.SPECIAL),
    (Style.WILD, Style.SPECIAL, Style.TAME, Style.SPECIAL),
    (Style.WILD, Style.SPECIAL, Style.WILD, Style.TAME) * 12,
)
_LATE_ROUNDS = 40_000  # The rounds after the second may take only this much work.


@dataclass
class _Search:
    versions: tuple[Version, Version]
    programs: tuple[Program, Program]
    parameters: RunParameters
    assumptions: Cases
    work: int = 0
    run_work: int = _TINY_RUN  # One run may take this much work.
    limit: int = _ALL_TINY_RUNS  # No run is started once `work` is past this.
    outcome: NoDifference = field(default_factory=lambda: NoDifference(has_run=False))
    has_defined_run: bool = False
    has_calls: bool = False
    too_long: list[Sizes] = field(default_factory=list)

    def _run(self, trial: Trial, number: int) -> Run:
        run = trial.run(number)
        self.work += min(run.machine.spent, trial.work) + _SETTING_UP
        return run

    def note(self, run: Run) -> bool:
        """Keeps what stood in a run's way, and tells whether nothing did."""
        stop, machine, outcome = run.stop, run.machine, self.outcome
        unknown = machine.opaque_op or machine.unknown_op
        obstacle = Obstacle(unknown, _NOT_MODELLED) if unknown else None
        if isinstance(stop, Stuck) and stop.op:
            obstacle = obstacle or Obstacle(stop.op, str(stop))
        self.outcome = replace(outcome, obstacle=outcome.obstacle or obstacle)
        if isinstance(stop, Undefined) and machine.mode.is_strict and not outcome.undefined:
            self.outcome = replace(
                self.outcome, undefined=Fault(stop.misuse, stop.step, stop.sizes)
            )
        self.has_defined_run |= machine.mode.is_strict and not isinstance(stop, Undefined)
        self.has_calls |= any(machine.events)
        return is_complete(run) and not obstacle

    def _fitted(self, trial: Trial) -> tuple[Trial, Run]:
        """Grows the memrefs of dynamic size until the first version stays inside them."""
        names = [value.spelling for value in self.versions[0].arguments]
        run = self._run(trial, 0)
        for turn in range(_MAX_GROWTHS):
            sizes = dict(trial.inputs.sizes)
            if not isinstance(run.stop, Undefined) or self.work > self.limit:
                break
            grown = self.parameters.grown(sizes, run.stop, names, turn)
            if grown and trial.inputs.shared:
                grown = with_shared_sizes(grown, trial.inputs.shared)
            if grown is None or not is_assumed(grown, self.assumptions):
                break
            trial = replace(trial, inputs=replace(trial.inputs, sizes=grown))
            run = self._run(trial, 0)
        return trial, run

    def attempt(self, inputs: Inputs) -> tuple[Sizes, Evidence | None]:
        """Gives the sizes that were used in the end, and the difference if there is one."""
        trial, before = self._fitted(Trial(self.programs, inputs, self.run_work))
        sizes, is_clear = dict(trial.inputs.sizes), self.note(before)
        is_usable = is_complete(before) and not before.machine.guarding_op
        after = self._run(trial, 1) if is_usable else before
        if isinstance(after.stop, OutOfWork) and after.stop.op:
            if after is not before and _MAX_SLOWDOWN * before.machine.spent < self.run_work:
                after = replace(after, stop=Stuck("may never end", after.stop.op))
            elif sizes not in self.too_long:
                self.too_long.append(sizes)
        if after is before:
            return sizes, None
        if self.note(after) and is_clear:
            self.outcome = replace(self.outcome, has_run=True)
        evidence = trial.evidence(before, after)
        if evidence is None and after.machine.racing_loop:
            trial = replace(trial, backwards=after.machine.racing_loop)
            evidence = trial.evidence(before, self._run(trial, 1))
        return sizes, evidence

    def _variations(self, inputs: Inputs) -> Iterator[Inputs]:
        """Yields the inputs under each other circumstance that these versions could be run in."""
        if self.has_calls:
            yield replace(inputs, callees_write=True)
        if self.parameters.has_free_strides:
            yield replace(inputs, is_padded=True)
        for pair in self.parameters.sharings:
            sizes = with_shared_sizes(inputs.sizes, pair)
            if is_assumed(sizes, self.assumptions):
                yield replace(inputs, sizes=sizes, shared=pair)

    def short_runs(self, candidates: list[Sizes]) -> Evidence | None:
        """Gives all sizes a little work first, so that a run that hangs starves no other."""
        self.too_long = []
        if evidence := self._rounds(candidates, _TINY_RUN, _ALL_TINY_RUNS):
            return evidence
        longer, self.too_long = self.too_long, []
        return self._rounds(longer, _SHORT_RUN, _ALL_SHORT_RUNS)

    def _rounds(self, candidates: list[Sizes], run_work: int, allowance: int) -> Evidence | None:
        self.run_work, self.limit, seed = run_work, self.work + allowance, 0
        for number, styles in enumerate(_ROUNDS):
            fitted: list[Sizes] = []
            if number > 1:
                self.limit = min(self.limit, self.work + _LATE_ROUNDS)
            for sizes in candidates:
                for style in styles:
                    if sizes in fitted or sizes in self.too_long or self.work > self.limit:
                        break
                    inputs = Inputs(sizes, seed := seed + 1, style)
                    sizes, evidence = self.attempt(inputs)
                    is_varied = number == 0 and style is Style.TAME and len(fitted) < 3
                    for other in (
                        self._variations(replace(inputs, sizes=sizes)) if is_varied else ()
                    ):
                        evidence = evidence or self.attempt(other)[1]
                    if evidence:
                        return evidence
                fitted += [sizes] * (sizes not in fitted)
            candidates = fitted
        return None

    def wrapping_runs(self) -> Evidence | None:
        for inputs in wrapping_inputs(*self.versions, self.parameters):
            is_wanted = self.work < self.limit and is_assumed(dict(inputs.sizes), self.assumptions)
            if is_wanted and (evidence := self.attempt(inputs)[1]):
                return evidence
        return None

    def long_runs(self, doubt: Doubt) -> Evidence | None:
        # numpy takes a while to import, and only long runs need it.
        from affine_lsp.equivalence.witnesses.long_runs import LongSearch

        for sizes in self.too_long[:_MAX_LONG_SIZES]:
            search = LongSearch(self.versions, self.programs, sizes)
            if evidence := search.evidence(doubt):
                return evidence
            runs = search.runs
            are_clear = [self.note(run) for run in runs]
            if len(runs) == 2 and all(are_clear):
                self.outcome = replace(self.outcome, has_run=True)
            if any(isinstance(run.stop, OutOfWork) for run in runs):
                self.outcome = replace(self.outcome, is_too_long=True)
                break
        return None

    def different(self, evidence: Evidence) -> Different:
        inputs, names = evidence.trial.inputs, self.parameters.names
        changes = changes_between(*self.versions)
        shared = [self.versions[1].arguments[k].spelling for k in inputs.shared or ()]
        return Different(
            evidence.witness,
            inputs,
            {name: inputs.sizes[key] for key, name in names.items()},
            likeliest(changes, circles_of(evidence)),
            self.parameters.is_negative(dict(inputs.sizes)),
            evidence.trial.backwards,
            (shared[0], shared[1]) if shared else None,
            evidence.elided_global,
        )


def _dropped_scalar(before: Version, after: Version) -> Value | None:
    """A pass may put what all callers pass in the place of a private function's argument."""
    for old, new in zip(before.arguments, after.arguments):
        if old.uses and not new.uses and not isinstance(old.type, MemRef):
            calls = callers_of(before.function).calls
            makers = (call.arguments[old.number].op for call in calls)
            if calls and all(
                maker is None or effect_of(maker) is not Effect.LOAD for maker in makers
            ):
                return old
    return None


def _hidden_precondition(before: Version, after: Version) -> Obstacle | None:
    """Finds a reason for which made-up inputs may be ones that the function is never given."""
    if is_private(before.function) and (argument := _dropped_scalar(before, after)):
        reason = f"is private, so its callers may pass only one value for {argument.spelling}"
        return Obstacle(after.function, reason)
    for op in filter(is_function, before.definitions.reached_from(before.function)):
        if any(name == "llvm.range" for name, _ in llvm_attributes(op)):
            return Obstacle(op, "has the attribute `llvm.range`, which is not modelled")
    return None


def _search_of(before: Version, after: Version, are_distinct: bool, assumptions: Cases) -> _Search:
    agreement = agreement_of(before, after)
    old, new = (
        program_of(each.function, each.definitions.resolve, agreement) for each in (before, after)
    )
    assumed = {str(atom) for case in assumptions for expr, _ in case for atom in expr.variables()}
    parameters = parameters_of(before, after, are_distinct, assumed)
    return _Search((before, after), (old, new), parameters, assumptions)


def find_overflow(before: Version, after: Version, assumptions: Cases) -> Different | None:
    """Looks for a difference that shows only where arithmetic on indices wraps around."""
    if not has_wrapping_data(before, after) or _hidden_precondition(before, after):
        return None
    search = _search_of(before, after, True, assumptions)
    evidence = search.wrapping_runs()
    return replace(search.different(evidence), has_negative_size=False) if evidence else None


def find_difference(
    before: Version, after: Version, doubt: Doubt, are_distinct: bool, assumptions: Cases = ((),)
) -> Different | NoDifference:
    """Tries the doubt's samples first. Only sizes for which the assumptions hold are tried."""
    if obstacle := _hidden_precondition(before, after):
        return NoDifference(has_run=False, obstacle=obstacle)
    search = _search_of(before, after, are_distinct, assumptions)
    parameters = search.parameters
    known = {*parameters.integers, *parameters.extents}
    samples = [
        {key: n for key, n in each.values.items() if key in known and n == wrapped(n, INDEX_BITS)}
        for each in doubt.samples
    ]
    candidates = [each for each in parameters.candidates(samples) if is_assumed(each, assumptions)]
    natural = [each for each in candidates if not parameters.is_negative(each)]
    negative = [each for each in candidates if parameters.is_negative(each)]
    evidence = search.short_runs(natural)
    # Where small sizes could be run, only a size at which the proof failed is worth a long run.
    if search.outcome.has_run:
        search.too_long = [
            sizes
            for sizes in search.too_long
            if any(sample.items() <= sizes.items() for sample in samples)
        ]
    evidence = evidence or search.long_runs(doubt) or search.short_runs(negative)
    if evidence:
        return search.different(evidence)
    if overflow := find_overflow(before, after, assumptions):
        return overflow
    return replace(search.outcome, undefined=None) if search.has_defined_run else search.outcome
