"""Applies preferred actions until none is left."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import islice, pairwise, takewhile
from operator import eq

from affine_lsp.editing.checking import EditRefused, try_edit
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.errors import file_errors
from affine_lsp.features.forwarding import code_of, waste_in
from affine_lsp.features.fusing import FUSABLE, preferred_fusion
from affine_lsp.features.guard import guard
from affine_lsp.features.layouts import normalize_all
from affine_lsp.features.places import unit_from
from affine_lsp.features.silencing import is_reported
from affine_lsp.forwarding.removal import Waste, removal
from affine_lsp.fusion.legality import Plan
from affine_lsp.fusion.pairs import is_fusable_kind
from affine_lsp.fusion.writing import fusion_splices
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier import has_problems, problems_in
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Span, Splice

FIX_KINDS = ("forward", "fuse", "normalize")
_BATCH = 40  # units whose forwarding goes into one edit
_MAX_COMPARED_LINES = 4000


@dataclass
class _Fixer:
    document: Document
    broken: Collection[int]  # sections, by number
    start: int
    tail: int  # the length of the text after the range, which edits inside it leave alone
    progress: Progress | None
    cursor: int = 0

    def is_wanted(self, offset: int) -> bool:
        if not self.start <= offset <= len(self.document.text) - self.tail:
            return False
        sections = self.document.tree.sections
        return not any(sections[n].start <= offset < sections[n].end for n in self.broken)

    def tops(self) -> Iterator[Op]:
        """From the cursor on. An edit may move the cursor back."""
        document = self.document
        while (unit := unit_from(document, self.cursor)) and unit.start <= len(
            document.text
        ) - self.tail:
            self.cursor = unit.end
            if self.progress:
                self.progress(unit.end, len(document.text))
            if self.is_wanted(max(unit.start, self.start)) and (top := document.op(unit)):
                yield top

    def apply(self, splices: Sequence[Splice], resume: int) -> None:
        try_edit(self.document, splices, keep=True)
        growth = sum(
            len(s.text) - (s.end - s.start) for s in splices if s.end <= resume and s.start < resume
        )
        self.cursor = max(resume + growth, self.start)

    def fuse(self, accept: Callable[[Plan], bool]) -> None:
        self.cursor = self.start
        for top in self.tops():
            for loop in filter(is_fusable_kind, top.walk()):
                text = self.document.text
                with guard("fusion", loop):
                    verdict = preferred_fusion(loop) if self.is_wanted(loop.start) else None
                    if verdict and verdict.preferred and accept(plan := verdict.preferred.plan):
                        place = plan.pair.producer if plan.placement.is_at_producer else loop
                        self.apply(fusion_splices(plan), place.top.start)
                if self.document.text is not text:
                    break

    def _waste(self, top: Op) -> list[Waste]:
        found = [] if has_problems(top) else waste_in(top).facts
        return [
            waste
            for op, waste in found
            if self.is_wanted(op.start) and is_reported(self.document, code_of(waste), op.name_span)
        ]

    def forward(self) -> None:
        self.cursor = self.start
        while batch := list(islice(self.tops(), _BATCH)):
            if not (waste := [each for top in batch for each in self._waste(top)]):
                continue
            with guard("forwarding", batch[0]):
                try:
                    self.apply(removal(waste), self.cursor)
                except EditRefused:
                    self._forward_one(waste, batch[0])

    def _forward_one(self, waste: Sequence[Waste], near: Op) -> None:
        for each in waste:
            with guard("forwarding", near):
                self.apply(removal([each]), self.cursor)
                return


def _broken_sections(document: Document) -> dict[int, Span]:
    return {
        number: Span(section.start, section.end)
        for number, section in enumerate(document.tree.sections)
        if any(
            problem.code != "analysis-skipped"
            for body in section.walk()
            for unit in body.units
            for problem in problems_in(document, unit)
        )
    }


def fix_document(
    document: Document,
    only: Collection[str] = FIX_KINDS,
    within: Span | None = None,
    progress: Progress | None = None,
) -> list[Span]:
    """Edits `document`, and returns the sections that it left alone because they have errors."""
    if file_errors(document):
        return [Span(0, len(document.text))]
    broken = _broken_sections(document)
    start, end = within or (0, len(document.text))
    fixer = _Fixer(document, broken, start, len(document.text) - end, progress)
    before = None
    while before != (before := document.text):
        if "normalize" in only:
            normalize_all(document, fixer.is_wanted)
        if "fuse" in only and document.settings.reports(FUSABLE):
            # Loops that merge into one body go first, so that a looser fusion cannot part them.
            fixer.fuse(lambda plan: plan.merges_completely)
            fixer.fuse(lambda plan: not plan.keeps_producer)
            if document.text == before:
                fixer.fuse(lambda _: True)
        if "forward" in only:
            fixer.forward()
    return [span for span in broken.values() if span.touches(start, end)]


def fix_splices(
    document: Document,
    only: Collection[str],
    within: Span | None = None,
    progress: Progress | None = None,
) -> list[Splice]:
    copy = Document(document.text, document.settings)
    fix_document(copy, only, within, progress)
    return splices_between(document.text, copy.text)


def splices_between(old: str, new: str) -> list[Splice]:
    """By whole lines."""
    starts, new_starts = ([*LineIndex(text).starts, len(text)] for text in (old, new))
    a = [old[start:end] for start, end in pairwise(starts)]
    b = [new[start:end] for start, end in pairwise(new_starts)]
    head = sum(1 for _ in takewhile(bool, map(eq, a, b)))
    tail = sum(1 for _ in takewhile(bool, map(eq, reversed(a[head:]), reversed(b[head:]))))
    a, b = a[head : len(a) - tail], b[head : len(b) - tail]
    if max(len(a), len(b)) > _MAX_COMPARED_LINES:
        return [Splice(starts[head], starts[head + len(a)], "".join(b))]
    return [
        Splice(starts[head + i], starts[head + j], "".join(b[k:m]))
        for tag, i, j, k, m in SequenceMatcher(None, a, b).get_opcodes()
        if tag != "equal"
    ]
