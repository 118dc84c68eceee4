"""Runs programs and their edits, and reports wrong edits and false verdicts of `verify`."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields

from tests.execution import product
from tests.execution.annotations import lost_annotation
from tests.execution.edits import MODE_NAMES, Edit, Rewriter
from tests.execution.generator.programs import program_from_seed
from tests.execution.runner import Failure, Outputs, difference, problem_with, run_programs

# The title of the fault of an unedited program that is invalid or misuses memory.
ILL_DEFINED = "the generator is at fault"
# How the reason starts where an edit is right and `verify` is wrong.
FALSE_VERDICT = "the results are the same, but verify says"
FAULT_KINDS = ("wrong edits", "false verdicts", "failures to edit", "ill-defined programs")


@dataclass(frozen=True)
class Fault:
    seed: int | str  # or the name of a file
    title: str
    reason: str
    before: str
    after: str | None

    @property
    def kind(self) -> str:
        if self.title == ILL_DEFINED:
            return "ill-defined programs"
        if self.after is None:
            return "failures to edit"
        return "false verdicts" if self.reason.startswith(FALSE_VERDICT) else "wrong edits"

    def __str__(self) -> str:
        return f"seed {self.seed}: {self.title}: {self.reason}"


@dataclass(frozen=True)
class Report:
    programs: int = 0
    changed: int = 0
    edits_run: int = 0
    faults: tuple[Fault, ...] = ()
    kinds: Counter[str] = field(default_factory=Counter)  # of the edits that were run
    applied: Counter[str] = field(default_factory=Counter)  # steps, by name
    refused: Counter[str] = field(default_factory=Counter)
    planned: Counter[str] = field(default_factory=Counter)  # the steps that `optimize` took
    modes: Counter[str] = field(default_factory=Counter)  # of the edits that were run
    verdicts: Counter[str] = field(default_factory=Counter)  # of `verify`, on the right edits

    def __add__(self, other: "Report") -> "Report":
        names = [each.name for each in fields(self)]
        return Report(*(getattr(self, name) + getattr(other, name) for name in names))


def _distinct(edits: list[Edit]) -> list[Edit]:
    """One edit for each outcome, under the strictest promise that was made for it."""
    kept: dict[tuple[str | None, str], Edit] = {}
    for edit in sorted(edits, key=lambda edit: not edit.allows_aliasing):
        if not edit.refusal:
            kept.setdefault((edit.after, edit.failure), edit)
    return list(kept.values())


def _what_is_wrong(text: str, edit: Edit, outputs: Mapping[str, Outputs | Failure]) -> str | None:
    if edit.after is None:
        return edit.failure
    behaviour = difference(outputs[text], outputs[edit.after], aliased=edit.allows_aliasing)
    return behaviour or lost_annotation(edit.before or text, edit.after)


def _report_on(
    seed: int | str,
    text: str,
    offered: list[Edit],
    outputs: Mapping[str, Outputs | Failure],
    verifies: bool,
) -> Report:
    if problem := problem_with(outputs[text]):
        return Report(faults=(Fault(seed, ILL_DEFINED, problem, text, None),))
    edits, faults, verdicts = _distinct(offered), [], Counter[str]()
    for edit in edits:
        before = edit.before or text
        reason = _what_is_wrong(text, edit, outputs)
        if verifies and not reason:
            verdict, message = product.verdict_on(before, edit.after, edit.distinct)
            verdicts[verdict] += 1
            if verdict in ("different", "failed"):
                reason = f"{FALSE_VERDICT} {verdict}: {message}"
        if reason:
            title = f"{edit.title} [{MODE_NAMES[edit.distinct]}]"
            faults.append(Fault(seed, title, reason, before, edit.after))
    ran = [edit for edit in edits if edit.after is not None]
    return Report(
        programs=1,
        changed=int(any(edit.is_default_run and edit.after is not None for edit in offered)),
        edits_run=len(ran),
        faults=tuple(faults),
        kinds=Counter(edit.kind for edit in ran),
        applied=Counter(edit.step for edit in offered if edit.step and edit.after),
        refused=Counter(edit.step for edit in offered if edit.step and edit.refusal),
        planned=Counter(step for edit in offered for step in edit.plan),
        modes=Counter(MODE_NAMES[edit.distinct] for edit in ran),
        verdicts=verdicts,
    )


def judge(
    programs: Mapping[int | str, str],
    rewriter: Rewriter,
    run: Callable[[Iterable[str]], dict[str, Outputs | Failure]] = run_programs,
    *,
    verifies: bool = True,
) -> Report:
    """Edits each program and runs all versions. Each right edit then goes through `verify`.

    `programs` maps the seed under which a fault is reported to the program's text.
    """
    offered = {seed: rewriter(text) for seed, text in programs.items()}
    outputs = run(
        version
        for seed, text in programs.items()
        for version in (text, *(edit.after for edit in offered[seed]))
        if version is not None
    )
    reports = (
        _report_on(seed, text, offered[seed], outputs, verifies) for seed, text in programs.items()
    )
    return sum(reports, Report())


def judge_seeds(
    seeds: Iterable[int], rewriter: Rewriter, focus: str | None = None, *, verifies: bool = True
) -> Report:
    programs = {seed: program_from_seed(seed, focus) for seed in seeds}
    return judge(programs, rewriter, verifies=verifies)
