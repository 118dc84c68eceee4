"""Tunes nests, fuses and forwards, until nothing more pays."""

from dataclasses import dataclass, field

from affine_lsp.editing.diffing import splices_between
from affine_lsp.editing.large_constants import edit_without_large_constants
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.errors import file_errors
from affine_lsp.features.fixing import fix_document
from affine_lsp.features.isolation import guard, skipped
from affine_lsp.features.loops.findings import STRIDED
from affine_lsp.features.optimizing.account import Account
from affine_lsp.features.places import unit_from
from affine_lsp.features.quarantine import is_held, quarantines_in
from affine_lsp.features.silencing import is_ignored
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.transforms.optimizer.tuning import outermost_loops, tune

_MAX_ROUNDS = 8


@dataclass
class _Optimizer:
    document: Document
    account: Account
    within: Span | None
    progress: Progress | None
    tail: int = field(init=False)  # the length of the text after the range, which stays as it is

    def __post_init__(self) -> None:
        self.tail = len(self.document.text) - self.within.end if self.within else 0
        self.quarantines = {} if self.within else quarantines_in(self.document)

    @property
    def span(self) -> Span:
        return Span(self.within.start if self.within else 0, len(self.document.text) - self.tail)

    def _nest_from(self, offset: int) -> Op | None:
        document, end = self.document, self.span.end
        while (unit := unit_from(document, offset)) and unit.start < end:
            top = document.op(unit)
            if top and not has_problems(top) and not is_held(document, self.quarantines, top.start):
                for loop in outermost_loops(document, Span(offset, min(unit.end, end))):
                    return loop
            offset = unit.end
        return None

    def _is_ignored(self, nest: Op) -> bool:
        loops = (op for op in nest.walk() if op.regions)
        return any(is_ignored(self.document, STRIDED, loop.name_span) for loop in loops)

    def _tune(self, jams: bool) -> None:
        """A nest that has changed is looked at again, since its other loops may now matter."""
        offset = self.span.start
        while nest := self._nest_from(offset):
            start, offset = nest.span
            if self.progress:
                self.progress(offset, len(self.document.text))
            with guard("optimization", nest):
                try:
                    if not self._is_ignored(nest) and (tuning := tune(self.document, nest, jams)):
                        self.account.tuned(tuning)
                        offset = start
                except OutOfBudget as error:
                    self.account.stopped(self.document, skipped(nest, "optimization", str(error)))

    def _fix(self) -> None:
        within = self.within and self.span
        self.account.notes += fix_document(
            self.document, ("fuse", "forward"), within, self.progress, self.account
        )

    def run(self) -> None:
        """Loops are put in order before they fuse, and jammed after, since a jam hinders fusion."""
        for _ in range(_MAX_ROUNDS):
            text = self.document.text
            self.account.notes.clear()  # The last round changes nothing, and so meets all limits.
            self._tune(jams=False)
            self._fix()
            self._tune(jams=True)
            if self.document.text == text:
                return


def optimize_document(
    document: Document, within: Span | None = None, progress: Progress | None = None
) -> Account:
    """Edits `document`, or just the loops in the range."""
    account = Account()
    if refusals := file_errors(document):
        account.notes.append(f"left untouched: {refusals[0].message}")
        return account

    def run(subject: Document) -> None:
        _Optimizer(subject, account, within, progress).run()

    if within is None:
        edit_without_large_constants(document, run)
    run(document)
    return account


def optimizing_splices(document: Document, within: Span | None = None) -> list[Splice]:
    copy = Document(document.text, document.settings)
    optimize_document(copy, within)
    return splices_between(document.text, copy.text)
