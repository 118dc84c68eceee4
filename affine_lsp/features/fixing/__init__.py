"""`fix` applies preferred actions until none is left."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import compress

from affine_lsp.editing.large_constants import edit_without_large_constants
from affine_lsp.editing.trust import trust_only_declarations
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.errors import file_errors
from affine_lsp.features.excerpts.choosing import excerpts_of, long_functions
from affine_lsp.features.excerpts.editing import edit_excerpts, models_of
from affine_lsp.features.excerpts.excerpt import text_of
from affine_lsp.features.excerpts.finished import Finished
from affine_lsp.features.fixing.forwarding import forward, has_redundancy, remove
from affine_lsp.features.fixing.fusing import has_inner_fusion, looser_passes, merge
from affine_lsp.features.fixing.session import Journal, Pass, Session
from affine_lsp.features.forwarding.findings import needless_copies, needless_values
from affine_lsp.features.fusion.findings import FUSABLE
from affine_lsp.features.isolation import guard
from affine_lsp.features.layouts import normalize_all
from affine_lsp.features.quarantine import quarantines_in
from affine_lsp.features.ranking.times import Estimates, Timer, functions_of
from affine_lsp.features.silencing import is_reported
from affine_lsp.features.spreading import Spread
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.forwarding.removal import substitution

FIX_KINDS = ("forward", "fuse", "normalize")
ON_SAVE = "loads"  # This kind, for editors, replaces loads by values at hand and deletes no more.
# This kind goes before a function is cut, since the source of a copy is often filled far above it.
COPIES = "copies"


def _normalize(session: Session) -> None:
    if count := normalize_all(session.document, partial(session.may_edit, edits_callers=True)):
        session.tally["normalizable-memref"] += count
        session.finished = Finished()


def _passes(session: Session, kinds: Collection[str]) -> Iterator[Pass]:
    fuses = "fuse" in kinds and session.document.settings.reports(FUSABLE)
    if ON_SAVE in kinds:
        yield partial(remove, session, needless_values, substitution)
    if COPIES in kinds:
        yield partial(remove, session, needless_copies)
    if "normalize" in kinds:
        yield partial(_normalize, session)
    if fuses:
        # It comes first, since a looser fusion could part loops that would have become one body.
        yield partial(merge, session)
    if "forward" in kinds:
        yield partial(forward, session)
    if fuses:
        yield from looser_passes(session)


@dataclass(frozen=True)
class _Report:
    """It says what `fix` has done in one excerpt."""

    tally: Counter[str]
    has_skips: bool
    estimates: Estimates


def _fix_excerpt(
    kinds: Collection[str], is_timed: bool, excerpt: Document, progress: Progress | None
) -> _Report:
    """If it `is_timed`, it estimates the old and the new nests now, while they are at hand."""
    session, estimates = Session(excerpt, progress=progress), Estimates()
    if is_timed:
        Timer(excerpt, estimates).prepare(functions_of(excerpt)[-1:])
    session.settle(list(_passes(session, kinds)))
    if is_timed:
        Timer(excerpt, estimates).prepare(functions_of(excerpt)[-1:])
    return _Report(session.tally, bool(session.skips), estimates)


def _fix_excerpts(
    session: Session, kinds: Collection[str], spread: Spread, estimates: Estimates | None
) -> None:
    """Does most of the work on a large file. What crosses the end of a stretch is left over."""
    document, quarantines = session.document, session.quarantines
    if "normalize" in kinds:
        session.settle([partial(_normalize, session)])
    if "forward" in kinds and long_functions(document, quarantines):
        session.settle(list(_passes(session, [COPIES])))
    models = models_of(excerpts_of(document, quarantines))
    job = partial(_fix_excerpt, set(kinds) - {"normalize"}, estimates is not None)
    for edited in edit_excerpts(document, models, job, spread, session.progress):
        session.tally.update(edited.report.tally)
        if estimates is not None:
            estimates.update(edited.report.estimates)
        if not edited.report.has_skips:
            edited.add_to(session.finished)


def _has_work(kinds: Collection[str], statement: Op) -> bool:
    with guard("looking for what is left to fix", statement):
        is_forwarded = "forward" in kinds and has_redundancy(statement)
        return is_forwarded or ("fuse" in kinds and has_inner_fusion(statement))
    return False


def _reopen_nests(session: Session, kinds: Collection[str], spread: Spread) -> bool:
    """Looks at the finished nests in their whole function. Tells whether any has more to fix."""
    if not session.finished.nests:
        return False
    nests = list(filter(session.is_finished, session.statements(session.range)))
    unfinished = list(compress(nests, spread(partial(_has_work, kinds), nests)))
    session.finished.nests.difference_update(map(text_of, unfinished))
    return bool(unfinished)


def _settle(session: Session, kinds: Collection[str], spread: Spread) -> None:
    """Goes on until a look at all the code, in its whole function, finds nothing."""
    passes = list(_passes(session, kinds))
    session.settle(passes)
    while _reopen_nests(session, kinds, spread):
        session.settle(passes)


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
    finished: Finished | None = None,
    estimates: Estimates | None = None,
) -> list[str]:
    """Edits `document`, and returns a note on each place that an error or a limit kept it off.

    `within` is a function that the user picked. There, as with single quick fixes, an error holds
    back only its own nest. `tally` gets the number of edits, by the code of their finding.
    `spread` may share the excerpts of a large file among processes. `finished` is the code that
    the caller has dealt with in excerpts of its own. `estimates` gets the times of some nests.
    """
    trust_only_declarations(document)
    if refusals := file_errors(document):
        return [f"left untouched: {refusals[0].message}"]
    notes: list[str] = []
    counts = Counter[str]() if tally is None else tally

    def run(subject: Document) -> None:
        text = subject.text
        start, end = within or (0, len(text))
        quarantines = {} if within else quarantines_in(subject)
        tail = len(text) - end
        session = Session(subject, start, tail, quarantines, progress, journal, counts)
        session.finished = finished or Finished()
        if not (within or journal) and {"fuse", "forward"} & set(only):
            _fix_excerpts(session, only, spread, estimates)
        _settle(session, only, spread)
        notes.extend(note for quarantine in quarantines.values() for note in quarantine.notes)
        notes.extend(_notes_on_skips(session, is_edited=subject.text != text))

    if within or not edit_without_large_constants(document, run):
        run(document)
    return notes
