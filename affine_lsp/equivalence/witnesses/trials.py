"""Runs both versions on one input, and makes sure of any difference that shows."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from affine_lsp.equivalence.interpreter.arithmetic import Operation
from affine_lsp.equivalence.interpreter.inputs import Inputs
from affine_lsp.equivalence.interpreter.machine import Mode, Slice
from affine_lsp.equivalence.interpreter.memory import lane_type
from affine_lsp.equivalence.interpreter.program import Program
from affine_lsp.equivalence.interpreter.runs import Run, run
from affine_lsp.equivalence.interpreter.stops import Ended
from affine_lsp.equivalence.interpreter.values import Step, history_of, untraced
from affine_lsp.equivalence.witnesses.blame import parting_of
from affine_lsp.equivalence.witnesses.observations import Finding, ValueMismatch, first_difference
from affine_lsp.equivalence.witnesses.results import (
    Fault,
    OtherEvent,
    OtherValue,
    Parting,
    StrayNest,
    Witness,
)
from affine_lsp.ir.ops import Op
from affine_lsp.ir.types import BOOLEAN

Judge = Callable[[Sequence[Program], Run, Run], Finding | None]


def is_complete(run: Run) -> bool:
    return run.stop is None or isinstance(run.stop, Ended)


def doubted_functions(before: Run, after: Run) -> frozenset[Operation]:
    """Finds the library functions that one version may have replaced by other arithmetic.

    Any library gives one number for one operand. So a function that both versions call equally
    often counts as exact.
    """
    old, new = before.machine.library_calls, after.machine.library_calls
    return frozenset(operation for operation in old | new if old[operation] != new[operation])


@dataclass(frozen=True)
class Trial:
    """Holds the runs of both versions on one input.

    The first runs strictly, and the second leniently.
    """

    programs: tuple[Program, Program]
    inputs: Inputs
    work: int  # Each version may run so many ops.
    backwards: Op | None = None
    slices: tuple[Slice | None, Slice | None] = (None, None)
    judge: Judge = first_difference

    def mode(self, number: int) -> Mode:
        backwards = self.backwards if number else None
        return Mode(number == 0, self.work, backwards=backwards, slice=self.slices[number])

    def run(self, number: int, mode: Mode | None = None) -> Run:
        """Runs the first version for 0, and the second for 1."""
        other = self.programs[1 - number].function
        return run(self.programs[number], other, self.inputs, mode or self.mode(number))

    def traced_evidence(self, doubted: frozenset[Operation]) -> Evidence | None:
        """Runs with histories and slack, where a difference in last digits is none."""
        before, after = (
            self.run(number, replace(self.mode(number), is_traced=True, doubted=doubted))
            for number in (0, 1)
        )
        finding = self.judge(self.programs, before, after) if is_complete(before) else None
        if finding is None:
            return None
        return Evidence(self, finding, witness_of(finding), before.machine.elided_global)

    def evidence(self, before: Run, after: Run) -> Evidence | None:
        """Judges two runs of this trial, of which the first is complete."""
        if self.judge(self.programs, before, after) is None:
            return None
        return self.traced_evidence(doubted_functions(before, after))


@dataclass(frozen=True)
class Evidence:
    trial: Trial
    finding: Finding
    witness: Witness
    elided_global: Op | None


def witness_of(finding: Finding, is_traced: bool = True) -> Witness:
    if not isinstance(finding, ValueMismatch):
        return finding
    old, new = untraced(finding.before), untraced(finding.after)
    if finding.type and lane_type(finding.type) == BOOLEAN:
        old, new = bool(old), bool(new)
    return OtherValue(finding.subject, (old, new), parting_of(finding) if is_traced else None)


def _ops_of(*steps: Step | None) -> list[Op]:
    return [step.op for step in steps if step]


def circles_of(evidence: Evidence) -> Iterator[list[Op]]:
    """Yields ever wider sets of the ops that have had a part in a difference."""
    finding, witness = evidence.finding, evidence.witness
    if isinstance(witness, Fault):
        yield [witness.step.op]
    elif isinstance(witness, OtherEvent):
        yield _ops_of(witness.before, witness.after)
    elif isinstance(witness, OtherValue) and isinstance(parting := witness.parting, Parting):
        origins = parting.after, parting.before
        makers = [each.maker for each in origins if each.maker]
        users = [op for each in origins for op in _ops_of(each.user, each.load, each.store)]
        yield from (users, makers) if parting.is_misread else (makers, users)
    elif isinstance(witness, OtherValue) and isinstance(stray := witness.parting, StrayNest):
        inside = (op for nest in _ops_of(stray.after, stray.before) for op in nest.walk())
        yield sorted(inside, key=lambda op: bool(op.regions))  # A pass has often changed the loops.
    if isinstance(finding, ValueMismatch):
        histories = (history_of(each) for each in (finding.after, finding.before))
        yield list(dict.fromkeys(value.op for each in histories for value in each if value.op))
