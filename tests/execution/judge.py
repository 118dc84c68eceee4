"""Runs programs and their edits, and reports the edits that changed a result."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from tests.execution.edits import Edit, Rewriter
from tests.execution.generator.programs import program_from_seed
from tests.execution.runner import Failure, Outputs, difference, problem_with, run_programs


class IllDefinedProgram(Exception):
    """The generator is at fault: an unedited program is invalid or misuses memory."""


@dataclass(frozen=True)
class Fault:
    seed: int | str  # or the name of a file
    title: str
    reason: str
    before: str
    after: str | None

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

    def __add__(self, other: "Report") -> "Report":
        return Report(
            self.programs + other.programs,
            self.changed + other.changed,
            self.edits_run + other.edits_run,
            self.faults + other.faults,
            self.kinds + other.kinds,
            self.applied + other.applied,
            self.refused + other.refused,
        )


def _distinct(edits: list[Edit]) -> list[Edit]:
    """One edit for each outcome, under the strictest promise that was made for it."""
    kept: dict[tuple[str | None, str], Edit] = {}
    for edit in sorted(edits, key=lambda edit: not edit.allows_aliasing):
        if not edit.refusal:
            kept.setdefault((edit.after, edit.failure), edit)
    return list(kept.values())


def judge(
    programs: Mapping[int | str, str],
    rewriter: Rewriter,
    run: Callable[[Iterable[str]], dict[str, Outputs | Failure]] = run_programs,
) -> Report:
    """`programs` maps the seed under which a fault is reported to the program's text."""
    offered = {seed: rewriter(text) for seed, text in programs.items()}
    outputs = run(
        version
        for seed, text in programs.items()
        for version in (text, *(edit.after for edit in offered[seed]))
        if version is not None
    )
    report = Report()
    for seed, text in programs.items():
        if problem := problem_with(outputs[text]):
            raise IllDefinedProgram(f"seed {seed}: {problem}\n{text}")
        edits, faults = _distinct(offered[seed]), []
        for edit in edits:
            if edit.after is None:
                reason = edit.failure
            else:
                reason = difference(
                    outputs[text], outputs[edit.after], aliased=edit.allows_aliasing
                )
            if reason:
                note = " [arguments may alias]" if edit.allows_aliasing else ""
                faults.append(
                    Fault(seed, edit.title + note, reason, edit.before or text, edit.after)
                )
        changed = any(edit.is_default_run and edit.after is not None for edit in offered[seed])
        kinds = Counter(edit.kind for edit in edits if edit.after is not None)
        applied = Counter(edit.step for edit in offered[seed] if edit.step and edit.after)
        refused = Counter(edit.step for edit in offered[seed] if edit.step and edit.refusal)
        report += Report(1, int(changed), kinds.total(), tuple(faults), kinds, applied, refused)
    return report


def judge_seeds(seeds: Iterable[int], rewriter: Rewriter, focus: str | None = None) -> Report:
    return judge({seed: program_from_seed(seed, focus) for seed in seeds}, rewriter)
