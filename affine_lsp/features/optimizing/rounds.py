"""Tunes nests, fuses and forwards, until nothing more pays."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from affine_lsp.editing.checking import EditRefused, try_edit
from affine_lsp.editing.diffing import splices_between
from affine_lsp.editing.large_constants import edit_without_large_constants
from affine_lsp.editing.trust import trust_only_declarations
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.errors import file_errors
from affine_lsp.features.fixing import fix_document
from affine_lsp.features.isolation import guard, skipped
from affine_lsp.features.loops.actions import why_unwritable
from affine_lsp.features.loops.nests import function_name, least_gains, nests_in
from affine_lsp.features.optimizing.account import Account, entries_of
from affine_lsp.features.optimizing.raising import raise_where_it_pays
from affine_lsp.features.quarantine import quarantines_in
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import function_of
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.spans import OffsetMap, Span
from affine_lsp.transforms.search.scalars import scratch_accumulator
from affine_lsp.transforms.search.tuning import Chooser, tunings_of

_MAX_ROUNDS = 8
_MAX_PLANS = 16  # For one nest in one pass.


def _moved(span: Span, old: str, new: str) -> Span:
    """Follows a span through the edits between two texts, which may also lie around it."""
    splices = splices_between(old, new)
    growth = sum(len(text) - (end - start) for start, end, text in splices if start < span.end)
    return Span(OffsetMap(splices).moved(span.start), span.end + growth)


class _Optimizer:
    def __init__(
        self,
        document: Document,
        account: Account,
        within: Span | None,
        progress: Progress | None,
        choose: Chooser,
    ) -> None:
        self._choose = choose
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
        gains, offset, changes = least_gains(self._nests()), 0, 0
        while nest := next(self._nests(offset), None):
            start, offset, has_changed = nest.start, nest.name_span.end, False
            if self.progress:
                self.progress(nest.end, len(self.document.text))
            with guard("optimization", nest):
                try:
                    has_changed = improve(nest, gains[function_name(nest)])
                except OutOfBudget as error:
                    self.account.stopped(self.document, skipped(nest, "optimization", str(error)))
            changes = changes + 1 if has_changed else 0
            if 0 < changes < _MAX_PLANS:
                offset = start

    def _tune(self, is_final: bool, nest: Op, least_gain: float) -> bool:
        for tuning in self._choose(nest, is_final, least_gain):
            entries, region = entries_of(tuning), tuning.attempt.region
            with suppress(EditRefused):
                if not why_unwritable(region, tuning.proven):
                    try_edit(self.document, tuning.attempt.splices(), keep=True)
                    self.account.entries += entries
                    return True
        return False

    def _reorder(self, nest: Op, least_gain: float) -> bool:
        return not scratch_accumulator(nest) and self._tune(False, nest, least_gain)

    def _nest_at(self, offset: int) -> Op | None:
        """None once forwarding has found the last nest to be dead."""
        return next(self._nests(offset), None)

    def _carry_and_forward(self, nest: Op) -> Op | None:
        """Carries the nest's scratch accumulators, and returns what is then left of the nest."""
        document, start = self.document, nest.start
        current: Op | None = nest
        while current and (accumulator := scratch_accumulator(current)):
            self.account.carrying(accumulator)
            try_edit(document, accumulator.splices(), keep=True)
            current = self._nest_at(start)
        if current is None:
            return None
        carried, span, function = document.text, current.span, function_of(current)
        within = self.span if self._within or not function else function.span
        fix_document(document, ["forward"], within, self.progress, self.account)
        return self._nest_at(_moved(span, carried, document.text).start)

    def _tune_in_registers(self, nest: Op, least_gain: float) -> bool:
        """Carrying a scalar gains nothing by itself, so it is taken back unless tuning follows."""
        if not scratch_accumulator(nest):
            return False
        text, entries, is_tuned = self.document.text, len(self.account.entries), False
        try:
            carried = self._carry_and_forward(nest)
            is_tuned = carried is not None and self._tune(True, carried, least_gain)
        finally:
            if not is_tuned:
                self.document.apply(splices_between(self.document.text, text))
                del self.account.entries[entries:]
        return is_tuned

    def _fuse_and_forward(self) -> list[str]:
        within = self._within and self.span
        return fix_document(self.document, ["fuse", "forward"], within, self.progress, self.account)

    def run(self) -> None:
        """Loops are put in order before they fuse, and jammed after, since a jam hinders fusion."""
        for _ in range(_MAX_ROUNDS):
            self.account.notes.clear()  # The last round changes nothing, and so meets all limits.
            text = self.document.text
            self._each_nest(self._reorder)
            self.account.notes += self._fuse_and_forward()
            self._each_nest(self._tune_in_registers)
            self._each_nest(partial(self._tune, True))
            if self.document.text == text:
                return


def optimize_document(
    document: Document,
    within: Span | None = None,
    progress: Progress | None = None,
    choose: Chooser = tunings_of,
) -> Account:
    """Edits `document`, or just the loops in the range."""
    trust_only_declarations(document)
    account = Account()
    if refusals := file_errors(document):
        account.notes.append(f"left untouched: {refusals[0].message}")
        return account

    def optimize_affine(subject: Document, span: Span | None, steps: Account) -> None:
        _Optimizer(subject, steps, span, progress, choose).run()

    def run(subject: Document) -> None:
        text = subject.text
        optimize_affine(subject, within, account)
        for _ in range(_MAX_ROUNDS):
            span = within and _moved(within, text, subject.text)
            if not raise_where_it_pays(subject, span, account, optimize_affine):
                return

    if within is None:
        edit_without_large_constants(document, run)
    run(document)
    return account
