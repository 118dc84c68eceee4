"""Applies preferred actions until none is left."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from math import inf
from typing import Protocol

from affine_lsp.editing.checking import EditRefused, try_edit
from affine_lsp.editing.large_constants import edit_without_large_constants
from affine_lsp.editing.trust import trust_only_declarations
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.errors import file_errors, own_errors_in
from affine_lsp.features.forwarding.findings import SEARCHES, Search, needless_values
from affine_lsp.features.forwarding.messages import code_of
from affine_lsp.features.fusion.findings import FUSABLE
from affine_lsp.features.isolation import guard, skipped
from affine_lsp.features.lanes import Lane, Planned, compatible, lanes_over
from affine_lsp.features.layouts import normalize_all
from affine_lsp.features.places import unit_from
from affine_lsp.features.quarantine import Quarantine, is_held, quarantines_in
from affine_lsp.features.results import Finding
from affine_lsp.features.silencing import is_reported
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.domains import is_affine_loop
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.polyhedral.budget import OutOfBudget
from affine_lsp.syntax.spans import OffsetMap, Span
from affine_lsp.syntax.tree import Unit
from affine_lsp.transforms.forwarding.removal import (
    Redundancy,
    Writer,
    next_round,
    removal,
    substitution,
)
from affine_lsp.transforms.fusion.chains import Chain, paying_chain
from affine_lsp.transforms.fusion.judging import Fusion
from affine_lsp.transforms.fusion.pairs import Pair, is_too_large
from affine_lsp.transforms.fusion.partners import partners_of, paying_verdict
from affine_lsp.transforms.fusion.verdicts import Option, verdict_on

FIX_KINDS = ("forward", "fuse", "normalize")
ON_SAVE = "loads"  # a kind for editors: it replaces loads by values at hand, and deletes no more
_MERGED_SIZES = (16, 48, inf)


class Journal(Protocol):
    """Is told of the edits in an order in which `transform` and `fix` could repeat them."""

    def fusing(self, fusions: Sequence[Option | Chain]) -> AbstractContextManager[None]:
        """The block makes the edit, and raises if that fails."""

    def forwarded(self, document: Document, before: str) -> None:
        """`before` is the text that the document had until then."""


@dataclass(frozen=True)
class _Sweep:
    """One pass of fusion over the file."""

    find: Callable[[Op], Option | Chain | None]  # It gives the fusion to make at a loop.
    enters_nests: bool = True


@dataclass
class _Fixer:
    document: Document
    quarantines: Mapping[int, Quarantine]  # by the number of the section
    start: int
    tail: int  # the length of the text after the range, which edits inside it leave alone
    progress: Progress | None
    has_ignores: bool
    journal: Journal | None
    tally: Counter[str]
    has_put_off: bool = False  # a merge, for its size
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

    @property
    def range(self) -> Span:
        return Span(self.start, len(self.document.text) - self.tail + 1)

    def heads(self, span: Span) -> Iterator[Op]:
        """The ops of the units and parts that reach into the span, and that could be read."""
        document = self.document
        for unit in _units_in(document, span):
            if self.progress:
                self.progress(unit.end, len(document.text))
            if self.is_wanted(max(unit.start, self.start)) and (head := document.op(unit)):
                if not has_problems(head):
                    yield head
                else:
                    errors = own_errors_in(document, unit)
                    self.note(error for error in errors if error.code == "analysis-skipped")

    def note(self, skips: Iterable[Finding]) -> None:
        self.stops.update(dict.fromkeys(skips))

    @contextmanager
    def attempt(self, subject: str, op: Op) -> Iterator[None]:
        """A failure costs only this block, and a limit or a refusal is told to the user."""
        with guard(subject, op):
            try:
                yield
            except (OutOfBudget, EditRefused) as error:
                self.note([skipped(op, subject, str(error))])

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
        if count := normalize_all(self.document, partial(self.is_wanted, edits_callers=True)):
            self.tally["normalizable-memref"] += count

    def fuse(self, sweep: _Sweep) -> None:
        text, units = self.document.text, _units_in(self.document, self.range)
        nests = (unit for unit in units if text.find("{", unit.start, unit.end) > 0)
        lanes = lanes_over(nests, self.range)
        while plans := list(filter(None, (self._next_fusion(lane, sweep) for lane in lanes))):
            lanes = [plan.lane for plan in plans]
            self._fuse_together(list(compatible(plans)), lanes)

    def merge(self) -> None:
        """Merges nests into one body: aligned chains at once, and then the other nests by pairs.

        Small pairs go first, or each nest would be added to an ever larger one.
        """
        if self.document.settings.fusion.mode != "sibling":
            self.fuse(_Sweep(paying_chain))
        for size in _MERGED_SIZES:
            self.has_put_off = False
            self.fuse(self._pairs(lambda fusion: fusion.merges_completely, size))
            if not self.has_put_off:
                return

    def _next_fusion(self, lane: Lane, sweep: _Sweep) -> Planned | None:
        ops = self.heads(Span(lane.cursor, lane.end))
        if sweep.enters_nests:
            ops = (op for head in ops for op in head.walk_unit())
        for loop in (op for op in ops if op.regions and lane.cursor <= op.start < lane.end):
            if not is_affine_loop(loop) or not self.is_fixed(loop, FUSABLE):
                continue
            lane.cursor = loop.start
            with self.attempt("fusion", loop):
                option = sweep.find(loop)
                if option and all(self.is_fixed(each, FUSABLE) for each in option.loops):
                    return Planned(lane, option, option.splices())
        return None

    def _fuse_together(self, plans: Sequence[Planned], lanes: Sequence[Lane]) -> None:
        """If the edit fails, the first is tried alone. If that fails too, its lane moves on."""
        first, splices = plans[0], [splice for plan in plans for splice in plan.splices]
        resumes = [max(plan.option.place.head.start, self.start) for plan in plans]
        fusions = [plan.option for plan in plans]
        with self.attempt("fusion", first.option.loops[-1]):
            try:
                with self.journal.fusing(fusions) if self.journal else nullcontext():
                    try_edit(self.document, splices, keep=True)
            except EditRefused:
                if len(plans) == 1:
                    raise
                return self._fuse_together([first], lanes)
            self.tally[FUSABLE] += sum(len(fusion.loops) - 1 for fusion in fusions)
            for plan, resume in zip(plans, resumes):
                plan.lane.cursor = resume
            offsets = OffsetMap(splices)
            for lane in lanes:
                lane.cursor, lane.end = offsets.moved(lane.cursor), offsets.moved(lane.end)
            return None
        first.lane.cursor += 1
        return None

    def _pairs(self, accepts: Callable[[Fusion], bool], merged_size: float | None = None) -> _Sweep:
        """With a `merged_size`, it only merges bodies, of pairs with at most that many accesses."""

        def find(loop: Op) -> Option | None:
            option = self._paying(loop, merged_size)
            return option if option and accepts(option.fusion) else None

        return _Sweep(find)

    def _paying(self, loop: Op, merged_size: float | None) -> Option | None:
        partners, only_merging = partners_of(loop).wanted(loop), merged_size is not None
        if merged_size and partners and Pair(partners[0], loop).size > merged_size:
            self.has_put_off = True
            return None
        verdict = paying_verdict(loop, False, only_merging)
        if verdict and verdict.preferred:
            return verdict.preferred
        for partner in () if only_merging else partners:
            is_examined = not is_too_large(Pair(partner, loop))
            if is_examined and (limit := verdict_on(partner, loop, False).limit):
                raise OutOfBudget(limit)
        return None

    def forward(self) -> None:
        """Stores come last: they cost the most to judge, and each removed load may kill one."""
        text = self.document.text
        self.settle([partial(self.remove, find, removal) for find in SEARCHES])
        if self.journal and self.document.text is not text:
            self.journal.forwarded(self.document, text)

    def remove(self, find: Search, write: Writer) -> None:
        """One round: all is planned on one text, since each edit drops what its function shares."""
        surveys = list(map(find, self.heads(self.range)))
        self.note(skip for found in surveys for skip in found.skips())
        facts = (fact for found in surveys for fact in found.facts)
        if wanted := [(op, each) for op, each in facts if self.is_fixed(op, code_of(each))]:
            self._remove_some(wanted, write)

    def _remove_some(self, facts: Sequence[tuple[Op, Redundancy]], write: Writer) -> bool:
        """If the edit fails, it is halved until one that works is found. Says whether one did."""
        with self.attempt("forwarding", facts[0][0]):
            try:
                redundancies = [redundancy for _, redundancy in facts]
                codes = list(map(code_of, next_round(redundancies)))
                if splices := write(redundancies):
                    try_edit(self.document, splices, keep=True)
                    self.tally.update(codes)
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
            yield self.merge
        if "forward" in only:
            yield self.forward
        if fuses:
            moving = self._pairs(lambda fusion: not fusion.keeps_producer)
            # A chain grows first, or the loops inside it would be tried again for each new link.
            yield partial(self.fuse, replace(moving, enters_nests=False))
            yield partial(self.fuse, moving)
            yield partial(self.fuse, self._pairs(lambda _: True))


def _units_in(document: Document, span: Span) -> Iterator[Unit]:
    """With the parts of loops, in the order of the text. A loop comes only if it starts there."""
    offset = span.start
    while (unit := unit_from(document, offset)) and unit.start < span.end:
        offset = unit.end
        yield from _parts_in(unit, span)


def _parts_in(unit: Unit, span: Span) -> Iterator[Unit]:
    if unit.parts is None or span.start <= unit.start:
        yield unit
    if parts := unit.parts:
        for index in range(max(parts.index_at(span.start), 0), parts.index_at(span.end - 1) + 1):
            yield from _parts_in(parts.units[index], span)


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
    tally: Counter[str],
) -> _Fixer:
    text, quarantines = document.text, {} if within else quarantines_in(document)
    start, end = within or (0, len(text))
    fixer = _Fixer(
        document,
        quarantines,
        start,
        len(text) - end,
        progress,
        "affine-lsp:" in text,
        journal,
        tally,
    )
    fixer.settle(list(fixer.steps(only)))
    return fixer


def fix_document(
    document: Document,
    only: Collection[str] = FIX_KINDS,
    within: Span | None = None,
    progress: Progress | None = None,
    journal: Journal | None = None,
    tally: Counter[str] | None = None,
) -> list[str]:
    """Edits `document`, and returns a note on each place that an error or a limit kept it off.

    `within` is a function that the user picked. There, as with single quick fixes, an error holds
    back only its own nest. `tally` gets the number of edits, by the code of their finding.
    """
    trust_only_declarations(document)
    if refusals := file_errors(document):
        return [f"left untouched: {refusals[0].message}"]
    text, passes = document.text, list[_Fixer]()
    counts = Counter[str]() if tally is None else tally

    def run(subject: Document) -> None:
        passes.append(_settled(subject, only, within, progress, journal, counts))

    if within is None:
        edit_without_large_constants(document, run)
    run(document)
    notes = [note for quarantine in passes[0].quarantines.values() for note in quarantine.notes]
    return [*notes, *_stop_notes(document, passes[-1].stops, document.text != text)]
