"""Confirms every edit before it leaves the program, by reading the edited text again.

The result must have no new error, each name must still mean the value that it was meant for
(`bindings`), each operand must suit its op (`operands`), and an op that stays must keep its
attributes and its location (`survivors`). Only the statements that the edit touches, and the users
of their values, are read.
"""

from collections.abc import Iterator, Sequence

from affine_lsp.editing.checking.bindings import Bindings
from affine_lsp.editing.checking.operands import unsuitable_operands
from affine_lsp.editing.checking.survivors import Survivors, missing_annotations
from affine_lsp.ir.document import Document, DocumentChange, editable
from affine_lsp.ir.ops import Op, Source
from affine_lsp.ir.verifier.problems import own_problems_in
from affine_lsp.syntax.spans import Splice


class EditRefused(Exception):
    """An edit that was on offer cannot be written; the message says why."""


def _errors(document: Document, change: DocumentChange) -> Iterator[str]:
    for unit in list(document.units_and_parts() if change.everything else change.stale):
        yield from (problem.message for problem in own_problems_in(document, unit))
        if head := document.op(unit):
            yield from unsuitable_operands(head)


def _require_no_new_error(document: Document, change: DocumentChange, old_text: str) -> None:
    errors = list(_errors(document, change))
    if not errors:
        return
    # Errors are rare, so only now is it worth knowing whether they are old.
    old_errors = set(
        _errors(Document(old_text, document.settings), DocumentChange(everything=True))
    )
    for error in errors:
        if error not in old_errors:
            raise EditRefused(f"the result would be invalid: {error}")


def try_edit(document: Document, splices: Sequence[Splice], keep: bool) -> DocumentChange:
    """Applies the splices and checks the result, which stays only if `keep` is set.

    If the result is at fault, it raises `EditRefused` and leaves the document as it was. The
    splices must be a writer's own: a diff of lines would pair ops that are not the same op.
    """
    old_text = document.text
    bindings, survivors = Bindings(document, splices), Survivors(document, splices)
    with document.trial(splices) as trial:
        _require_no_new_error(document, trial.change, old_text)
        for fault in (*bindings.faults(document), *survivors.faults(document)):
            raise EditRefused(fault)
        trial.keep = keep
    return trial.change


def replace_checked_parts(document: Document, splices: Sequence[Splice]) -> None:
    """Puts in code whose edits `try_edit` has accepted in another document.

    If that gives a new error here, it raises `EditRefused` and leaves the document as it was.
    """
    old_text = document.text
    with document.trial(splices) as trial:
        _require_no_new_error(document, trial.change, old_text)
        trial.keep = True


def checked(document: Source, splices: Sequence[Splice]) -> list[Splice]:
    """Returns the splices in order once `try_edit` has accepted them, and edits nothing."""
    try_edit(editable(document), splices, keep=False)
    return sorted(splices, key=lambda splice: splice[:2])


def require_annotations(ops: Sequence[Op], new_text: str) -> None:
    """Raises `EditRefused` unless the text has every attribute and location of the ops.

    A writer that replaces whole ops calls this, since only it knows which of them live on.
    """
    for fault in missing_annotations(ops, new_text):
        raise EditRefused(fault)
