"""Applies preferred actions until none is left."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from itertools import islice, pairwise, takewhile
from operator import eq

from affine_lsp.editing.checking import EditRefused, try_edit
from affine_lsp.features.diagnostics import Progress
from affine_lsp.features.errors import file_errors
from affine_lsp.features.forwarding.findings import code_of, needless_stores, needless_values
from affine_lsp.features.fusion.findings import FUSABLE
from affine_lsp.features.isolation import Survey, guard
from affine_lsp.features.layouts import normalize_all
from affine_lsp.features.places import unit_from
from affine_lsp.features.silencing import is_reported
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems, problems_in
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.transforms.forwarding.removal import Redundancy, removal
from affine_lsp.transforms.fusion.legality import Plan
from affine_lsp.transforms.fusion.pairs import is_fusable_kind
from affine_lsp.transforms.fusion.partners import paying_verdict
from affine_lsp.transforms.fusion.writing import fusion_splices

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
    has_ignores: bool
    cursor: int = 0

    def is_wanted(self, offset: int) -> bool:
        if not self.start <= offset <= len(self.document.text) - self.tail:
            return False
        sections = self.document.tree.sections
        return not any(sections[n].start <= offset < sections[n].end for n in self.broken)

    def is_fixed(self, op: Op, code: str) -> bool:
        is_wanted = self.is_wanted(op.start) and self.document.settings.reports(code)
        return is_wanted and not self.is_ignored(op, code)

    def is_ignored(self, op: Op, code: str) -> bool:
        # Asking costs a new line index after each edit.
        return self.has_ignores and not is_reported(self.document, code, op.name_span)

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

    def settle(self, steps: Sequence[Callable[[], None]]) -> None:
        """Each step runs only once the earlier ones have nothing left to do."""
        position = 0
        while position < len(steps):
            before = self.document.text
            steps[position]()
            position = position + 1 if self.document.text is before else 0

    def fuse(self, accept: Callable[[Plan], bool], only_merging: bool = False) -> None:
        self.cursor = self.start
        for top in self.tops():
            for loop in filter(is_fusable_kind, top.walk()):
                text = self.document.text
                with guard("fusion", loop):
                    is_wanted = self.is_fixed(loop, FUSABLE)
                    verdict = paying_verdict(loop, False, only_merging) if is_wanted else None
                    plan = verdict.preferred.plan if verdict and verdict.preferred else None
                    if plan and accept(plan) and not self.is_ignored(plan.pair.producer, FUSABLE):
                        place = plan.pair.producer if plan.placement.is_at_producer else loop
                        self.apply(fusion_splices(plan), place.top.start)
                if self.document.text is not text:
                    break

    def forward(self) -> None:
        """Stores come last: they cost the most to judge, and each removed load may kill one."""
        self.settle(
            [partial(self._remove, needless_values), partial(self._remove, needless_stores)]
        )

    def _remove(self, find: Callable[[Op], Survey[Redundancy]]) -> None:
        self.cursor = self.start
        while batch := list(islice(self.tops(), _BATCH)):
            facts = (fact for top in batch if not has_problems(top) for fact in find(top).facts)
            if waste := [each for op, each in facts if self.is_fixed(op, code_of(each))]:
                with guard("forwarding", batch[0]):
                    try:
                        self.apply(removal(waste), self.cursor)
                    except EditRefused:
                        self._forward_one(waste, batch[0])

    def _forward_one(self, waste: Sequence[Redundancy], near: Op) -> None:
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
    fixer = _Fixer(
        document, broken, start, len(document.text) - end, progress, "affine-lsp:" in document.text
    )
    fuses = "fuse" in only and document.settings.reports(FUSABLE)
    steps: list[Callable[[], None]] = []
    if "normalize" in only:
        steps.append(lambda: normalize_all(document, fixer.is_wanted))
    if fuses:
        # First, so that a looser fusion cannot part loops that would have merged into one body.
        steps.append(lambda: fixer.fuse(lambda plan: plan.merges_completely, only_merging=True))
    if "forward" in only:
        steps.append(fixer.forward)
    if fuses:
        steps.append(lambda: fixer.fuse(lambda plan: not plan.keeps_producer))
        steps.append(lambda: fixer.fuse(lambda _: True))
    fixer.settle(steps)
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
