"""`fix` applies preferred actions until none is left."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial

from affine_lsp.editing.large_constants import edit_without_large_constants
from affine_lsp.editing.trust import trust_only_declarations
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.errors import file_errors
from affine_lsp.features.excerpts.choosing import excerpts_of, long_functions
from affine_lsp.features.excerpts.editing import Spread, edit_excerpts
from affine_lsp.features.fixing.forwarding import forward, remove
from affine_lsp.features.fixing.fusing import looser_passes, merge
from affine_lsp.features.fixing.session import Journal, Pass, Session
from affine_lsp.features.forwarding.findings import needless_copies, needless_values
from affine_lsp.features.fusion.findings import FUSABLE
from affine_lsp.features.layouts import normalize_all
from affine_lsp.features.quarantine import quarantines_in
from affine_lsp.features.silencing import is_reported
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.forwarding.removal import substitution

FIX_KINDS = ("forward", "fuse", "normalize")
ON_SAVE = "loads"  # This kind, for editors, replaces loads by values at hand and deletes no more.


def _normalize(session: Session) -> None:
    if count := normalize_all(session.document, partial(session.may_edit, edits_callers=True)):
        session.tally["normalizable-memref"] += count
        session.finished.clear()


def _passes(session: Session, kinds: Collection[str]) -> Iterator[Pass]:
    fuses = "fuse" in kinds and session.document.settings.reports(FUSABLE)
    if ON_SAVE in kinds:
        yield partial(remove, session, needless_values, substitution)
    if "normalize" in kinds:
        yield partial(_normalize, session)
    if fuses:
        # It comes first, since a looser fusion could part loops that would have become one body.
        yield partial(merge, session)
    if "forward" in kinds:
        yield partial(forward, session)
    if fuses:
        yield from looser_passes(session)


def _fix_excerpt(
    kinds: Collection[str], excerpt: Document, function: Span, progress: Progress | None
) -> tuple[Counter[str], bool]:
    """Returns the edits by kind, and whether a limit kept it off some place."""
    session = Session(excerpt, function.start, len(excerpt.text) - function.end, progress=progress)
    session.settle(list(_passes(session, kinds)))
    return session.tally, bool(session.skips)


def _fix_excerpts(session: Session, kinds: Collection[str], spread: Spread) -> None:
    """Does most of the work on a large file. What crosses the end of a stretch is left over."""
    document, quarantines, progress = session.document, session.quarantines, session.progress
    if "normalize" in kinds:
        session.settle([partial(_normalize, session)])
    if "forward" in kinds and long_functions(document, quarantines):
        # A copy's source is often filled far above it, and the new fill can then fuse.
        session.settle([partial(remove, session, needless_copies)])
    job = partial(_fix_excerpt, set(kinds) - {"normalize"})
    for edited in edit_excerpts(
        document, excerpts_of(document, quarantines), job, spread, progress
    ):
        tally, has_skips = edited.report
        session.tally.update(tally)
        if not edited.is_stretch and not has_skips:
            session.finished.add(edited.symbol)


def _notes_on_skips(session: Session, is_edited: bool) -> Iterator[str]:
    document = session.document
    for skip in sorted(session.skips, key=lambda skip: skip.span):
        if is_reported(document, skip.code, skip.span):
            line = document.lines.line_of(skip.span.start) + 1
            yield f"line {line}{' of the result' if is_edited else ''}: {skip.message}"


def fix_document(
    document: Document,
    only: Collection[str] = FIX_KINDS,
    within: Span | None = None,
    progress: Progress | None = None,
    journal: Journal | None = None,
    tally: Counter[str] | None = None,
    spread: Spread = map,
) -> list[str]:
    """Edits `document`, and returns a note on each place that an error or a limit kept it off.

    `within` is a function that the user picked. There, as with single quick fixes, an error holds
    back only its own nest. `tally` gets the number of edits, by the code of their finding.
    `spread` may share the excerpts of a large file among processes.
    """
    trust_only_declarations(document)
    if refusals := file_errors(document):
        return [f"left untouched: {refusals[0].message}"]
    text, sessions = document.text, list[Session]()
    counts = Counter[str]() if tally is None else tally

    def run(subject: Document) -> None:
        start, end = within or (0, len(subject.text))
        quarantines = {} if within else quarantines_in(subject)
        tail = len(subject.text) - end
        session = Session(subject, start, tail, quarantines, progress, journal, counts)
        if not (within or journal or sessions) and {"fuse", "forward"} & set(only):
            _fix_excerpts(session, only, spread)
        session.settle(list(_passes(session, only)))
        sessions.append(session)

    if within is None:
        edit_without_large_constants(document, run)
    run(document)
    notes = [note for quarantine in sessions[0].quarantines.values() for note in quarantine.notes]
    return [*notes, *_notes_on_skips(sessions[-1], document.text != text)]
