"""Tunes nests, fuses and forwards, until nothing more pays."""

from functools import partial

from affine_lsp.editing.large_constants import edit_without_large_constants
from affine_lsp.editing.trust import trust_only_declarations
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.errors import file_errors
from affine_lsp.features.excerpts.finished import Finished
from affine_lsp.features.optimizing.account import Account
from affine_lsp.features.optimizing.excerpts import optimize_excerpts
from affine_lsp.features.optimizing.passes import Passes, moved_by_edit
from affine_lsp.features.optimizing.raising import raise_where_it_pays
from affine_lsp.features.spreading import Spread
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.search.tuning import BY_MODEL, Chooser

_MAX_ROUNDS = 8


def _run_rounds(passes: Passes) -> None:
    """Loops are put in order before they fuse, and jammed after, since a jam hinders fusion."""
    document, notes = passes.document, passes.account.notes
    for _ in range(_MAX_ROUNDS):
        notes.clear()  # The last round changes nothing, and so meets all limits.
        text = document.text
        passes.each_nest(passes.reorder)
        notes += passes.fuse_and_forward()
        passes.each_nest(passes.tune_in_registers)
        passes.each_nest(partial(passes.tune, True))
        if document.text == text:  # Vectors, `iter_args` and threads hinder other steps.
            passes.each_nest(passes.vectorize)
            passes.each_nest(passes.carry)
            if document.settings.machine.threads > 1:
                passes.each_nest(passes.parallelize)
        if document.text == text:
            return


def _optimize_in_place(
    document: Document,
    within: Span | None,
    account: Account,
    progress: Progress | None,
    chooser: Chooser,
    finished: Finished,
) -> None:
    """Optimizes the affine nests, and then the `scf` nests that are worth raising."""

    def optimize_affine(subject: Document, span: Span | None, steps: Account) -> None:
        _run_rounds(Passes(subject, steps, span, progress, chooser, finished))

    text = document.text
    optimize_affine(document, within, account)
    for _ in range(_MAX_ROUNDS):
        span = within and moved_by_edit(within, text, document.text)
        if not raise_where_it_pays(document, span, account, optimize_affine):
            return


def _optimize_excerpt(excerpt: Document, progress: Progress | None) -> Account:
    account = Account()
    _optimize_in_place(excerpt, None, account, progress, BY_MODEL, Finished())
    return account


def optimize_document(
    document: Document,
    within: Span | None = None,
    progress: Progress | None = None,
    chooser: Chooser = BY_MODEL,
    spread: Spread = map,
) -> Account:
    """Edits `document`, or just the loops in the range.

    `spread` may share the excerpts of a large file among processes.
    """
    trust_only_declarations(document)
    account = Account()
    if refusals := file_errors(document):
        account.notes.append(f"left untouched: {refusals[0].message}")
        return account

    def run(subject: Document) -> None:
        finished = Finished()
        if within is None and chooser is BY_MODEL:
            finished = optimize_excerpts(subject, account, _optimize_excerpt, spread, progress)
        _optimize_in_place(subject, within, account, progress, chooser, finished)

    if within or not edit_without_large_constants(document, run):
        run(document)
    return account
