"""Runs `fix` or `optimize` for the editor, marking the arguments that the result relies on.

The edits themselves rest only on what the file declares, as they do on the command line. So the
marks go in first, and a function keeps them only if it comes out differently without them.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from affine_lsp.editing.diffing import splices_between
from affine_lsp.editing.noalias import MARK, noalias_splices
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.errors import errors_in, file_errors
from affine_lsp.features.fixing import ON_SAVE, fix_document
from affine_lsp.features.optimizing.account import Entry
from affine_lsp.features.optimizing.rounds import optimize_document
from affine_lsp.features.overlap.hint import SETTING, condition_and_remedy
from affine_lsp.features.overlap.undeclared import (
    arguments_to_mark,
    assumed_within,
    functions_in,
    undeclared_in,
)
from affine_lsp.features.results import Batch
from affine_lsp.features.wording.prose import code, listed, plain
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.assumptions import Assumptions
from affine_lsp.ir.memory.declarations import function_taking
from affine_lsp.ir.ops import Value
from affine_lsp.ir.reading.reader import counted
from affine_lsp.syntax.dumps import is_dump
from affine_lsp.syntax.spans import OffsetMap, Span, Splice, apply_splices


@dataclass(frozen=True)
class BatchResult:
    text: str
    notes: list[str] = field(default_factory=list)  # They say what was left as it is, and why.
    steps: list[Entry] = field(default_factory=list)
    marks: str | None = None  # It names the marked arguments, as in "marks %a of @f ...".


Marks = dict[int, list[Value]]  # It lists the arguments to mark, by their function's number.


def _ignore_progress(done: int, total: int) -> None:
    pass


def _run(
    document: Document, batch: Batch, marks: Marks, progress: Progress
) -> tuple[BatchResult, Document]:
    """Works on a copy of the document that has the marks, and returns that copy too."""
    splices = noalias_splices(argument for arguments in marks.values() for argument in arguments)
    copy = Document(apply_splices(document.text, splices), document.settings.for_edits())
    within = batch.within and Span(*map(OffsetMap(splices).moved, batch.within))
    for unit in copy.units():  # Reading a large file takes long, so the caller may stop it.
        progress(unit.start, len(copy.text))
        errors_in(copy, unit)
    if not batch.optimizes:
        notes = fix_document(copy, batch.kinds, within, progress)
        return BatchResult(copy.text, notes), copy
    account = optimize_document(copy, within, progress)
    return BatchResult(copy.text, account.notes, account.entries), copy


def _bodies(document: Document) -> list[str]:
    """Returns the text of each function without its header, where the marks are."""
    regions = (document.statement_of(function).regions for function in functions_in(document))
    return ["".join(document.text[start:end] for start, end in spans) for spans in regions]


def _assumptions(document: Document, batch: Batch, progress: Progress) -> list[Assumptions]:
    """Returns, for each function, all that the batch could come to rely on."""
    may_assume = batch.optimizes or "fuse" in batch.kinds or "forward" in batch.kinds
    is_left_open = document.settings.assume_distinct_arguments is None
    if not may_assume or not is_left_open or file_errors(document):
        return []
    span, found = batch.within or Span(0, len(document.text)), []
    for function in functions_in(document):
        progress(function.start, len(document.text))
        is_reached = function.span.touches(*span)
        found.append(assumed_within(function, span) if is_reached else Assumptions())
    return found


def _marks_text(marks: Marks) -> str:
    first, *others = marks.values()
    names = listed([code(argument.spelling) for argument in first])
    more = f", and arguments of {counted(len(others), 'more function')}," if others else ""
    return plain(f"marks {names} of {code(function_taking(first[0]).symbol)}{more} {MARK}")


def _with_needed_marks(
    document: Document, batch: Batch, marks: Marks, progress: Progress
) -> BatchResult:
    result, marked = _run(document, batch, marks, progress)
    if not marks:
        return result
    unmarked_result, unmarked = _run(document, batch, {}, progress)
    with_marks, without = _bodies(marked), _bodies(unmarked)
    needed = {number: own for number, own in marks.items() if with_marks[number] != without[number]}
    if not needed:
        return unmarked_result
    if len(needed) < len(marks):
        result, _ = _run(document, batch, needed, progress)
    return replace(result, marks=_marks_text(needed))


def _notes_on_strides(assumptions: Sequence[Assumptions]) -> list[str]:
    """Tells the user of the setting, since no mark can declare that strides repeat no element."""
    strided = (undeclared_in(Assumptions(injective=each.injective)) for each in assumptions)
    if found := list(filter(None, strided)):
        return [f"more may be possible if {condition_and_remedy(found, SETTING)}"]
    return []


def run_batch(document: Document, batch: Batch, progress: Progress | None = None) -> BatchResult:
    """Returns what the batch makes of the document, which stays as it is."""
    if ON_SAVE in batch.kinds and is_dump(document.text):
        return BatchResult(document.text)
    progress = progress or _ignore_progress
    assumptions = _assumptions(document, batch, progress)
    candidates = enumerate(map(arguments_to_mark, assumptions))
    marks = {number: arguments for number, arguments in candidates if arguments}
    result = _with_needed_marks(document, batch, marks, progress)
    return replace(result, notes=result.notes + _notes_on_strides(assumptions))


def batch_splices(document: Document, batch: Batch) -> list[Splice]:
    return splices_between(document.text, run_batch(document, batch).text)
