"""Applies preferred actions until none is left."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from affine_lsp.editing.checking import EditRefused, try_edit
from affine_lsp.editing.diffing import splices_between
from affine_lsp.editing.large_constants import edit_without_large_constants
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.errors import errors_in, file_errors
from affine_lsp.features.forwarding.findings import SEARCHES, Search, needless_values
from affine_lsp.features.forwarding.messages import code_of
from affine_lsp.features.fusion.findings import FUSABLE
from affine_lsp.features.isolation import guard, skipped
from affine_lsp.features.layouts import normalize_all
from affine_lsp.features.places import unit_from
from affine_lsp.features.quarantine import Quarantine, is_held, quarantines_in
from affine_lsp.features.results import Finding
from affine_lsp.features.silencing import is_reported
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.transforms.forwarding.removal import Redundancy, Writer, removal, substitution
from affine_lsp.transforms.fusion.judging import Fusion
from affine_lsp.transforms.fusion.pairs import Pair, is_fusable_kind, is_too_large
from affine_lsp.transforms.fusion.partners import partners_of, paying_verdict
from affine_lsp.transforms.fusion.verdicts import Option, verdict_on

FIX_KINDS = ("forward", "fuse", "normalize")
ON_SAVE = "loads"  # a kind for editors: it replaces loads by values at hand, and deletes no more


class Journal(Protocol):
    """Is told of the edits in an order in which `transform` and `fix` could repeat them."""

    def fusing(self, option: Option) -> None:
        """Before the text changes."""

    def forwarded(self) -> None: ...


@dataclass
class _Fixer:
    document: Document
    quarantines: Mapping[int, Quarantine]  # by the number of the section
    start: int
    tail: int  # the length of the text after the range, which edits inside it leave alone
    progress: Progress | None
    has_ignores: bool
    journal: Journal | None
    cursor: int = 0
    # What limits have stopped since the last edit. The last pass makes none, and so meets them all.
    stops: dict[Finding, None] = field(default_factory=dict)

    def is_wanted(self, offset: int, edits_callers: bool = False) -> bool:
        if not self.start <= offset <= len(self.document.text) - self.tail:
            return False
        return not is_held(self.document, self.quarantines, offset, edits_callers)

    def is_fixed(self, op: Op, code: str) -> bool:
        is_wanted = self.is_wanted(op.start) and self.document.settings.reports(code)
        return is_wanted and not self.is_ignored(op, code)

    def is_ignored(self, op: Op, code: str) -> bool:
        # Asking costs a new line index after each edit.
        return self.has_ignores and not is_reported(self.document, code, op.name_span)

    def tops(self) -> Iterator[Op]:
        """From the cursor on, all that could be read. An edit may move the cursor back."""
        document = self.document
        while unit := unit_from(document, self.cursor):
            if unit.start > len(document.text) - self.tail:
                return
            self.cursor = unit.end
            if self.progress:
                self.progress(unit.end, len(document.text))
            if self.is_wanted(max(unit.start, self.start)) and (top := document.op(unit)):
                if has_problems(top):
                    self.note(e for e in errors_in(document, unit) if e.code == "analysis-skipped")
                else:
                    yield top

    def note(self, skips: Iterable[Finding]) -> None:
        self.stops.update(dict.fromkeys(skips))

    @contextmanager
    def attempt(self, subject: str, op: Op) -> Iterator[None]:
        """A failure costs only this block, and a limit that stops it is told to the user."""
        with guard(subject, op):
            try:
                yield
            except OutOfBudget as error:
                self.note([skipped(op, subject, str(error))])

    def apply(self, splices: Sequence[Splice], resume: int) -> None:
        try_edit(self.document, splices, keep=True)
        growth = sum(
            len(s.text) - (s.end - s.start) for s in splices if s.end <= resume and s.start < resume
        )
        self.cursor = max(resume + growth, self.start)

    def settle(self, steps: Sequence[Callable[[], None]]) -> None:
        """Each step runs only once the earlier ones have nothing left to do."""
        position = 0
        while position < len(steps):
            before = self.document.text
            steps[position]()
            position += 1
            if self.document.text is not before:
                position = 0
                self.stops.clear()

    def normalize(self) -> None:
        normalize_all(self.document, partial(self.is_wanted, edits_callers=True))

    def fuse(self, accept: Callable[[Fusion], bool], only_merging: bool = False) -> None:
        self.cursor = self.start
        for top in self.tops():
            for loop in filter(is_fusable_kind, top.walk()):
                text = self.document.text
                with self.attempt("fusion", loop):
                    option = (
                        self._paying(loop, only_merging) if self.is_fixed(loop, FUSABLE) else None
                    )
                    if (
                        option
                        and accept(option.fusion)
                        and not self.is_ignored(option.context.pair.producer, FUSABLE)
                    ):
                        splices = option.splices()
                        if self.journal:
                            self.journal.fusing(option)
                        self.apply(splices, option.place.top.start)
                if self.document.text is not text:
                    break

    def _paying(self, loop: Op, only_merging: bool) -> Option | None:
        verdict = paying_verdict(loop, False, only_merging)
        if verdict and verdict.preferred:
            return verdict.preferred
        for partner in () if only_merging else partners_of(loop).wanted(loop):
            is_examined = not is_too_large(Pair(partner, loop))
            if is_examined and (limit := verdict_on(partner, loop, False).limit):
                raise OutOfBudget(limit)
        return None

    def forward(self) -> None:
        """Stores come last: they cost the most to judge, and each removed load may kill one."""
        text = self.document.text
        self.settle([partial(self.remove, find, removal) for find in SEARCHES])
        if self.journal and self.document.text is not text:
            self.journal.forwarded()

    def remove(self, find: Search, write: Writer) -> None:
        """One round: all is planned on one text, since each edit drops what its function shares."""
        self.cursor = self.start
        surveys = [find(head) for top in self.tops() for head in _heads_in(top)]
        self.note(skip for found in surveys for skip in found.skips())
        facts = (fact for found in surveys for fact in found.facts)
        if wanted := [(op, each) for op, each in facts if self.is_fixed(op, code_of(each))]:
            self._remove_some(wanted, write)

    def _remove_some(self, facts: Sequence[tuple[Op, Redundancy]], write: Writer) -> bool:
        """If the edit fails, it is halved until one that works is found. Says whether one did."""
        with self.attempt("forwarding", facts[0][0]):
            try:
                if splices := write([redundancy for _, redundancy in facts]):
                    self.apply(splices, self.cursor)
                return bool(splices)
            except EditRefused:
                if len(facts) == 1:
                    raise
        middle = len(facts) // 2
        halves = (facts[:middle], facts[middle:]) if middle else ()
        return any(self._remove_some(half, write) for half in halves)

    def steps(self, only: Collection[str]) -> Iterator[Callable[[], None]]:
        fuses = "fuse" in only and self.document.settings.reports(FUSABLE)
        if ON_SAVE in only:
            yield partial(self.remove, needless_values, substitution)
        if "normalize" in only:
            yield self.normalize
        if fuses:
            # First, so that a looser fusion cannot part loops that would have merged into one body.
            yield partial(self.fuse, lambda fusion: fusion.merges_completely, only_merging=True)
        if "forward" in only:
            yield self.forward
        if fuses:
            yield partial(self.fuse, lambda fusion: not fusion.keeps_producer)
            yield partial(self.fuse, lambda _: True)


def _heads_in(top: Op) -> Iterator[Op]:
    return filter(None, map(top.scope.op, top.unit.with_parts()))


def _stop_notes(document: Document, stops: Iterable[Finding], is_edited: bool) -> Iterator[str]:
    for stop in sorted(stops, key=lambda stop: stop.span):
        if is_reported(document, stop.code, stop.span):
            line = document.lines.line_of(stop.span.start) + 1
            yield f"line {line}{' of the result' if is_edited else ''}: {stop.message}"


def _settled(
    document: Document,
    only: Collection[str],
    within: Span | None,
    progress: Progress | None,
    journal: Journal | None,
) -> _Fixer:
    text, quarantines = document.text, {} if within else quarantines_in(document)
    start, end = within or (0, len(text))
    fixer = _Fixer(
        document, quarantines, start, len(text) - end, progress, "affine-lsp:" in text, journal
    )
    fixer.settle(list(fixer.steps(only)))
    return fixer


def fix_document(
    document: Document,
    only: Collection[str] = FIX_KINDS,
    within: Span | None = None,
    progress: Progress | None = None,
    journal: Journal | None = None,
) -> list[str]:
    """Edits `document`, and returns a note on each place that an error or a limit kept it off.

    `within` is a function that the user picked. There, as with single quick fixes, an error holds
    back only its own nest.
    """
    if refusals := file_errors(document):
        return [f"left untouched: {refusals[0].message}"]
    text, passes = document.text, list[_Fixer]()

    def run(subject: Document) -> None:
        passes.append(_settled(subject, only, within, progress, journal))

    if within is None:
        edit_without_large_constants(document, run)
    run(document)
    notes = [note for quarantine in passes[0].quarantines.values() for note in quarantine.notes]
    return [*notes, *_stop_notes(document, passes[-1].stops, document.text != text)]


def fix_splices(
    document: Document,
    only: Collection[str],
    within: Span | None = None,
    progress: Progress | None = None,
) -> list[Splice]:
    copy = Document(document.text, document.settings)
    fix_document(copy, only, within, progress)
    return splices_between(document.text, copy.text)
