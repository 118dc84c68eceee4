"""A session holds what the passes of one `fix` share: where they may edit, and what they did."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from affine_lsp.editing.checking import EditRefused
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.errors import own_errors_in
from affine_lsp.features.excerpts.finished import Finished
from affine_lsp.features.isolation import guard, skipped
from affine_lsp.features.places import unit_from
from affine_lsp.features.quarantine import Quarantine, is_held
from affine_lsp.features.results import Finding
from affine_lsp.features.silencing import is_reported
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.tree import Unit
from affine_lsp.transforms.fusion.chains import Chain
from affine_lsp.transforms.fusion.verdicts import Option

Pass = Callable[[], None]


class Journal(Protocol):
    """It is told of the edits in an order in which `transform` and `fix` could repeat them."""

    def fusing(self, fusions: Sequence[Option | Chain]) -> AbstractContextManager[None]:
        """Wraps the block that makes the edit, and that raises if the edit fails."""

    def forwarded(self, document: Document, before: str) -> None:
        """Notes that forwarding has turned the text `before` into that of the document."""


def _with_parts(unit: Unit, span: Span) -> Iterator[Unit]:
    """Yields the parts in the span. A loop that has parts comes itself only if it starts there."""
    if unit.parts is None or span.start <= unit.start:
        yield unit
    if parts := unit.parts:
        for index in range(max(parts.index_at(span.start), 0), parts.index_at(span.end - 1) + 1):
            yield from _with_parts(parts.units[index], span)


@dataclass
class Session:
    document: Document
    start: int = 0
    tail: int = 0  # This is the length of the text after the range, which no edit inside changes.
    quarantines: Mapping[int, Quarantine] = field(default_factory=dict)
    progress: Progress | None = None
    journal: Journal | None = None
    tally: Counter[str] = field(default_factory=Counter)  # It counts edits by their finding's code.
    finished: Finished = field(default_factory=Finished)
    # These places met a limit since the last edit. The last pass makes none, so it meets them all.
    skips: dict[Finding, None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._has_ignore_comments = "affine-lsp:" in self.document.text

    @property
    def range(self) -> Span:
        return Span(self.start, len(self.document.text) - self.tail + 1)

    def may_edit(self, offset: int, edits_callers: bool = False) -> bool:
        if not self.start <= offset <= len(self.document.text) - self.tail:
            return False
        return not self.quarantines or not is_held(
            self.document, self.quarantines, offset, edits_callers
        )

    def may_fix(self, op: Op, code: str) -> bool:
        """Tells whether a finding with that code would be reported at the op, and may be fixed."""
        if not self.may_edit(op.start) or not self.document.settings.reports(code):
            return False
        # Looking for a comment costs a new index of the lines after each edit.
        return not self._has_ignore_comments or is_reported(self.document, code, op.name_span)

    def is_finished(self, statement: Op) -> bool:
        """Tells whether an excerpt has dealt with all that lies inside the statement."""
        return self.finished.has_nest(statement)

    def units(self, span: Span) -> Iterator[Unit]:
        """Yields the units that reach into the span, with their parts, in the order of the text."""
        offset = span.start
        while (first := unit_from(self.document, offset)) and first.start < span.end:
            units = first.body.units
            if self.finished.has_function_of(self.document, first):
                offset = first.body.end
                continue
            for index in range(first.body.index_at(first.start), len(units)):
                if (unit := units[index]).inner or unit.start >= span.end:
                    break
                offset = unit.end
                if unit.parts is None:
                    yield unit
                else:
                    yield from _with_parts(unit, span)

    def statements(self, span: Span) -> Iterator[Op]:
        """Yields the ops of those units that may be edited, and that have no error."""
        return self._sound_ops(self.units(span))

    def units_with_braces(self, span: Span) -> Iterator[Unit]:
        """Yields the units that may hold a region, without reading any of them."""
        text = self.document.text
        return (unit for unit in self.units(span) if text.find("{", unit.start, unit.end) > 0)

    def nests(self, span: Span) -> Iterator[Op]:
        """Works like `statements`, but passes over the units that hold no region."""
        return (op for op in self._sound_ops(self.units_with_braces(span)) if op.regions)

    def _sound_ops(self, units: Iterable[Unit]) -> Iterator[Op]:
        document = self.document
        for unit in units:
            if self.progress:
                self.progress(unit.end, len(document.text))
            op = document.op(unit) if self.may_edit(max(unit.start, self.start)) else None
            if op and has_problems(op):
                errors = own_errors_in(document, unit)
                self.note(error for error in errors if error.code == "analysis-skipped")
            elif op:
                yield op

    def note(self, skips: Iterable[Finding]) -> None:
        self.skips.update(dict.fromkeys(skips))

    @contextmanager
    def attempt(self, subject: str, op: Op) -> Iterator[None]:
        """Lets a failure cost only this block, and notes a limit or a refusal for the user."""
        with guard(subject, op):
            try:
                yield
            except (OutOfBudget, EditRefused) as error:
                self.note([skipped(op, subject, str(error))])

    def settle(self, passes: Sequence[Pass]) -> None:
        """Runs the passes until none edits. Each runs only when the earlier ones are done."""
        position = 0
        while position < len(passes):
            before = self.document.text
            passes[position]()
            position += 1
            if self.document.text is not before:
                position = 0
                self.skips.clear()
