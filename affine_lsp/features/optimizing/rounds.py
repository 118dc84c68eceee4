"""Tunes nests, fuses and forwards, until nothing more pays."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from affine_lsp.editing.checking import try_edit
from affine_lsp.editing.diffing import splices_between
from affine_lsp.editing.large_constants import edit_without_large_constants
from affine_lsp.editing.trust import trust_only_declarations
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.errors import file_errors
from affine_lsp.features.fixing import fix_document
from affine_lsp.features.isolation import guard, skipped
from affine_lsp.features.optimizing.account import Account
from affine_lsp.features.optimizing.nests import function_name, least_gains, nests_in
from affine_lsp.features.quarantine import quarantines_in
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.spans import Span
from affine_lsp.transforms.forwarding.hoisting import carrying
from affine_lsp.transforms.optimizer.scalars import scratch_accumulator
from affine_lsp.transforms.optimizer.tuning import tune

_MAX_ROUNDS = 8


def _moved(span: Span, old: str, new: str) -> Span:
    """Fusion also edits the allocs and deallocs around a nest."""
    growths = [(s, len(s.text) - (s.end - s.start)) for s in splices_between(old, new)]
    before = sum(growth for splice, growth in growths if splice.end <= span.start)
    after = sum(growth for splice, growth in growths if splice.start >= span.end)
    return Span(span.start + before, span.end + len(new) - len(old) - after)


class _Optimizer:
    def __init__(
        self, document: Document, account: Account, within: Span | None, progress: Progress | None
    ) -> None:
        self.document, self.account, self.progress = document, account, progress
        self.quarantines = {} if within else quarantines_in(document)
        self._within, self._text = within, document.text

    @property
    def span(self) -> Span:
        text = self.document.text
        return _moved(self._within, self._text, text) if self._within else Span(0, len(text))

    def _nests(self, offset: int = 0) -> Iterator[Op]:
        start, end = self.span
        return nests_in(self.document, Span(max(start, offset), end), self.quarantines)

    def _each_nest(self, improve: Callable[[Op, float], bool]) -> None:
        """A nest that has changed is looked at again, since its other loops may now matter."""
        gains, offset = least_gains(self._nests()), 0
        while nest := next(self._nests(offset), None):
            start, offset = nest.span
            if self.progress:
                self.progress(offset, len(self.document.text))
            with guard("optimization", nest):
                try:
                    offset = start if improve(nest, gains[function_name(nest)]) else offset
                except OutOfBudget as error:
                    self.account.stopped(self.document, skipped(nest, "optimization", str(error)))

    def _tune(self, is_final: bool, nest: Op, least_gain: float) -> bool:
        if tuning := tune(self.document, nest, is_final, least_gain):
            self.account.tuned(tuning)
        return tuning is not None

    def _reorder(self, nest: Op, least_gain: float) -> bool:
        return not scratch_accumulator(nest) and self._tune(False, nest, least_gain)

    def _nest_at(self, offset: int) -> Op | None:
        """None once forwarding has found the last nest to be dead."""
        return next(self._nests(offset), None)

    def _tune_in_registers(self, nest: Op, least_gain: float) -> bool:
        """Carrying a scalar gains nothing by itself, so it is taken back unless tuning follows."""
        document, text, entries = self.document, self.document.text, list(self.account.entries)
        start, is_tuned = nest.start, False
        current: Op | None = nest
        try:
            while current and (accumulator := scratch_accumulator(current)):
                self.account.carrying(accumulator)
                try_edit(document, carrying(accumulator), keep=True)
                current = self._nest_at(start)
            if current and document.text is not text:
                carried, span = document.text, current.span
                self._fix(["forward"])
                current = self._nest_at(_moved(span, carried, document.text).start)
                is_tuned = current is not None and self._tune(True, current, least_gain)
        finally:
            if not is_tuned and document.text is not text:
                document.replace_text(text)
                self.account.entries = entries
        return is_tuned

    def _fix(self, kinds: Sequence[str]) -> list[str]:
        within = self._within and self.span
        return fix_document(self.document, kinds, within, self.progress, self.account)

    def run(self) -> None:
        """Loops are put in order before they fuse, and jammed after, since a jam hinders fusion."""
        for _ in range(_MAX_ROUNDS):
            self.account.notes.clear()  # The last round changes nothing, and so meets all limits.
            text = self.document.text
            self._each_nest(self._reorder)
            self.account.notes += self._fix(["fuse", "forward"])
            self._each_nest(self._tune_in_registers)
            self._each_nest(partial(self._tune, True))
            if self.document.text == text:
                return


def optimize_document(
    document: Document, within: Span | None = None, progress: Progress | None = None
) -> Account:
    """Edits `document`, or just the loops in the range."""
    trust_only_declarations(document)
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
