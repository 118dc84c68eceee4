"""Looks for a difference at sizes that are too large for a short run.

It first tries single cells, which is quick and names the cause exactly. Then it runs both versions
whole.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from affine_lsp.equivalence.doubts import Doubt
from affine_lsp.equivalence.interpreter.inputs import Inputs, Style
from affine_lsp.equivalence.interpreter.outline import NotStatic
from affine_lsp.equivalence.interpreter.program import Program
from affine_lsp.equivalence.interpreter.runs import Run
from affine_lsp.equivalence.interpreter.stops import OutOfWork, Undefined
from affine_lsp.equivalence.interpreter.values import Cell
from affine_lsp.equivalence.model.interface import Version
from affine_lsp.equivalence.witnesses.cells import Outlines, evidence_in_cells, outlines_of
from affine_lsp.equivalence.witnesses.instances import Sizes
from affine_lsp.equivalence.witnesses.observations import ValueMismatch
from affine_lsp.equivalence.witnesses.results import OtherValue
from affine_lsp.equivalence.witnesses.trials import Evidence, Trial, is_complete, witness_of
from affine_lsp.equivalence.witnesses.whole_runs import (
    WholeRun,
    calls_a_library,
    stray_nest,
    use_one_library,
    whole_difference,
    whole_run,
)

_LONG_RUN = 3_000_000  # One run may take this much work.
_ALL_LONG_RUNS = 5_000_000  # No more runs are started after this much work.
_TRACED_RUN = 2_500_000
_TRACED_CELL = 600_000


@dataclass
class LongSearch:
    versions: tuple[Version, Version]
    programs: tuple[Program, Program]
    sizes: Sizes
    runs: Sequence[Run] = ()  # The last whole runs.
    _outlines: Outlines | None = field(default=None, init=False)

    def _in_cells(self, doubt: Doubt) -> Evidence | None:
        with suppress(NotStatic, OutOfWork):
            outlines = outlines_of(self.programs, Inputs(self.sizes))
            if evidence := outlines.fault():
                return evidence
            self._outlines = outlines
            hints = [(doubt.output, each.cell) for each in doubt.samples if each.cell is not None]
            return evidence_in_cells(outlines, hints)
        return None

    def _traced_cell(self, trial: Trial, cell: Cell) -> Evidence | None:
        with suppress(NotStatic, OutOfWork):
            if self._outlines and (target := self._outlines.target_of(cell)):
                return self._outlines.evidence_at(target, _TRACED_CELL, [trial.inputs])
        return None

    def _judged(self, trial: Trial, before: WholeRun, after: WholeRun) -> Evidence | None:
        """Traces a difference as closely as the length of the runs allows."""
        finding = whole_difference(self.programs, before.run, after.run)
        if finding is None:
            return None
        machines = before.run.machine, after.run.machine
        is_exact = use_one_library(*self.versions) and not any(m.has_loose_ops for m in machines)
        if max(before.plain_work, after.plain_work) <= _TRACED_RUN:
            if any(map(calls_a_library, self.versions)):  # Only a plain run counts the calls.
                return trial.evidence(trial.run(0), trial.run(1))
            return trial.traced_evidence(frozenset())
        cell = finding.subject if isinstance(finding, ValueMismatch) else None
        if isinstance(cell, Cell) and (evidence := self._traced_cell(trial, cell)):
            return evidence
        if not is_exact:
            return None  # Without a trace there is no slack to tell rounding from a fault.
        witness = witness_of(finding, is_traced=False)
        if isinstance(witness, OtherValue) and isinstance(cell, Cell):
            witness = replace(witness, parting=stray_nest(self.programs, before, after, cell))
        return Evidence(trial, finding, witness, machines[0].elided_global)

    def _whole(self) -> Evidence | None:
        work = 0
        for style in (Style.WILD, Style.BINARY, Style.TAME):
            trial = Trial(self.programs, Inputs(self.sizes, style=style), _LONG_RUN)
            before = whole_run(trial, 0)
            self.runs = [before.run]
            if is_complete(before.run):
                after = whole_run(trial, 1)
                self.runs = [before.run, after.run]
                if evidence := self._judged(trial, before, after):
                    return evidence
            work += sum(run.machine.spent for run in self.runs)
            is_hopeless = not isinstance(self.runs[-1].stop, Undefined | None)
            if is_hopeless or work > _ALL_LONG_RUNS:
                break
        return None

    def evidence(self, doubt: Doubt) -> Evidence | None:
        return self._in_cells(doubt) or self._whole()
