"""No edit leaves the program before its result has been parsed and verified."""

from collections.abc import Sequence

from affine_lsp.ir.document import Change, Document, editable
from affine_lsp.ir.ops import Problem, Source
from affine_lsp.ir.verifier.problems import own_problems_in
from affine_lsp.syntax.spans import Splice


class EditRefused(Exception):
    """An edit that was on offer cannot be written; the message says why."""


def _problems(document: Document, change: Change) -> list[Problem]:
    units = document.units_and_parts() if change.everything else change.stale
    return [problem for unit in list(units) for problem in own_problems_in(document, unit)]


def try_edit(document: Document, splices: Sequence[Splice], keep: bool) -> Change:
    """Raises `EditRefused`, and leaves the document as it was, if the edit adds an error."""
    text = document.text
    with document.trial(splices) as trial:
        problems = _problems(document, trial.change)
        if problems:  # rare, so only now is it worth knowing whether they are old
            before = Document(text, document.settings)
            old = {problem.message for problem in _problems(before, Change(everything=True))}
            for problem in problems:
                if problem.message not in old:
                    raise EditRefused(f"the result would be invalid: {problem.message}")
        trial.keep = keep
    return trial.change


def checked(document: Source, splices: Sequence[Splice]) -> list[Splice]:
    try_edit(editable(document), splices, keep=False)
    return sorted(splices, key=lambda splice: splice[:2])
