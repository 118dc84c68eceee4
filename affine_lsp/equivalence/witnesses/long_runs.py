"""Looks for a difference at sizes that are too large for a short run."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from affine_lsp.equivalence.doubts import Doubt
from affine_lsp.equivalence.interpreter.inputs import Inputs, Style
from affine_lsp.equivalence.interpreter.outline import NotStatic
from affine_lsp.equivalence.interpreter.program import Program
from affine_lsp.equivalence.interpreter.runs import Run
from affine_lsp.equivalence.interpreter.stops import OutOfWork
from affine_lsp.equivalence.witnesses.cells import evidence_in_cells, outlines_of
from affine_lsp.equivalence.witnesses.instances import Sizes
from affine_lsp.equivalence.witnesses.trials import Evidence, Trial, is_complete

_LONG_RUN = 3_000_000
_MAX_SLOWDOWN = 1000  # A second version that runs so many times as long may never end.


def long_evidence(
    programs: tuple[Program, Program], sizes: Sizes, doubt: Doubt
) -> tuple[Evidence | None, Sequence[Run]]:
    """Gives the difference that it finds, or else the last whole runs."""
    with suppress(NotStatic, OutOfWork):
        outlines = outlines_of(programs, Inputs(sizes))
        hints = [(doubt.output, each.cell) for each in doubt.samples if each.cell is not None]
        if evidence := outlines.fault() or evidence_in_cells(outlines, hints):
            return evidence, ()
    runs: list[Run] = []
    for style in (Style.WILD, Style.TAME, Style.BINARY):
        trial = Trial(programs, Inputs(sizes, style=style), _LONG_RUN)
        runs = [trial.run(0)]
        if is_complete(runs[0]):
            spent = trial.work - runs[0].machine.work_left
            work = min(trial.work, _MAX_SLOWDOWN * spent)
            runs.append(trial.run(1, replace(trial.mode(1), work=work)))
            if evidence := trial.evidence(*runs):
                return evidence, ()
        if isinstance(runs[-1].stop, OutOfWork):
            break
    return None, runs
