"""Keeps a document in step with the editor, and tracks the units that are still to be looked at."""

import heapq
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from operator import attrgetter

from affine_lsp.ir.document import Document
from affine_lsp.server.heap import HEAP
from affine_lsp.server.working_set import Count, WorkingSet
from affine_lsp.syntax.lines import line_end, line_start
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.tree import Unit

_start = attrgetter("start")
_FEW = 16
SMALL_CHARACTERS = 100_000  # Such a file has all its findings published at once.
# A process keeps all that it has worked out for this many units, or about 6,000 lines.
WARM_UNITS = 2000
# A key of the memo. A comment between units belongs to none, so its edits make none stale.
IGNORE_COMMENTS = "ignore comments"


def distance(span: Span | Unit, offset: int) -> int:
    return max(span.start - offset, offset - span.end, 0)


def extent(unit: Unit) -> Span:
    """Returns without the units that it holds."""
    return Span(unit.start, body.start if (body := unit.inner or unit.parts) else unit.end)


def merged(text: str, splices: Sequence[Splice]) -> Splice:
    """Returns one splice that does to `text` what these do one after another."""
    start, length, tail = min(splice.start for splice in splices), len(text), len(text)
    for splice in splices:
        tail = min(tail, length - splice.end)
        length += len(splice.text) - (splice.end - splice.start)
    middle = text[start : len(text) - tail]
    for splice in splices:
        middle = middle[: splice.start - start] + splice.text + middle[splice.end - start :]
    return Splice(start, len(text) - tail, middle)


def _is_near_ignore(text: str, start: int, end: int) -> bool:
    line_above = line_start(text, max(line_start(text, start) - 2, 0))
    return text.find("affine-lsp:", line_above, line_end(text, end).end) >= 0


class UnitSet:
    """It stays in the order of the text, which edits preserve."""

    def __init__(self, units: Iterable[Unit] = ()) -> None:
        self._members = set(units)
        self._ordered = sorted(self._members, key=_start)

    def __len__(self) -> int:
        return len(self._members)

    def __contains__(self, unit: object) -> bool:
        return unit in self._members

    def __iter__(self) -> Iterator[Unit]:
        return iter(self._ordered)

    def add(self, unit: Unit) -> None:
        if unit not in self._members:
            self._members.add(unit)
            self._ordered.insert(bisect_left(self._ordered, unit.start, key=_start), unit)

    def discard(self, unit: Unit) -> None:
        if unit in self._members:
            self._members.remove(unit)
            first = bisect_left(self._ordered, unit.start, key=_start)
            del self._ordered[self._ordered.index(unit, first)]

    def drop_removed(self, removed: set[Unit]) -> None:
        """Their offsets are out of date, so bisection would not find them."""
        if not self._members.isdisjoint(removed):
            self._members -= removed
            self._ordered = [unit for unit in self._ordered if unit not in removed]

    def around(self, offset: int) -> tuple[Unit | None, Unit | None]:
        """Returns the last that starts at or before `offset`, and the next."""
        units, index = self._ordered, bisect_right(self._ordered, offset, key=_start)
        return units[index - 1] if index else None, units[index] if index < len(units) else None

    def nearest(self, offset: int) -> Unit:
        return min(filter(None, self.around(offset)), key=lambda u: distance(extent(u), offset))

    def outward(self, offset: int) -> Iterator[tuple[int, Unit]]:
        """Yields the nearest first, each with its distance."""
        index = bisect_right(self._ordered, offset, key=_start)
        sides = reversed(self._ordered[:index]), self._ordered[index:]
        measured = (((distance(extent(unit), offset), unit) for unit in side) for side in sides)
        return heapq.merge(*measured, key=lambda pair: pair[0])


class Backlog:
    """Edits are only noted until `catch_up`, so that a burst of them costs about as much as one."""

    def __init__(
        self,
        document: Document,
        count_findings: Callable[[Document, Unit], Count],
        last_edit: int,
        warm_units: int | None = None,
    ) -> None:
        self.document = document
        self._count = partial(count_findings, document)
        self._warm_units = warm_units
        self.last_edit = self.focus = last_edit
        self._splices: list[Splice] = []
        self._start_over()

    def _start_over(self) -> None:
        self.working_set = WorkingSet(self.document.memo, self._count, self._warm_units)
        self.flagged = UnitSet()  # These units have findings.
        self.important = UnitSet()  # These units have important findings.
        self.counts: dict[Unit, Count] = {}
        self._rest = UnitSet(self.document.units_and_parts())
        self._urgent = UnitSet()
        self._total = len(self._rest)
        self._prefer_surroundings()

    def _prefer_surroundings(self) -> None:
        unit = self.document.tree.part_at(self.focus)
        near = [*filter(None, self._rest.around(self.focus))]
        while unit:
            near.append(unit)
            unit = unit.body.owner
        self._hurry(unit for unit in near if unit in self._rest)

    def _hurry(self, units: Iterable[Unit]) -> None:
        for unit in units:
            self._rest.discard(unit)
            self._urgent.add(unit)

    def note(self, splices: Sequence[Splice]) -> None:
        self._splices += splices

    def catch_up(self) -> None:
        splices, self._splices = self._splices, []
        if not splices:
            return
        HEAP.note_edit()
        self.last_edit = self.focus = splices[-1].start
        is_costly = len(splices) > _FEW
        while splices:
            step = splices if is_costly else splices[:1]
            splices = splices[len(step) :]
            is_costly = self._apply(merged(self.document.text, step))

    def _apply(self, splice: Splice) -> bool:
        """Returns whether the whole file had to be read again."""
        was_silencing = _is_near_ignore(self.document.text, splice.start, splice.end)
        change = self.document.edit(splice)
        if change.everything:
            self.working_set.release()
            self._start_over()
            return True
        for units in (self._rest, self._urgent, self.flagged, self.important):
            units.drop_removed(change.removed)
        self.working_set.forget(change.removed)
        for unit in change.removed:
            self.counts.pop(unit, None)
        self._hurry(change.stale)
        end = splice.start + len(splice.text)
        if was_silencing or _is_near_ignore(self.document.text, splice.start, end):
            self._rest = UnitSet([*self._rest, *self.document.memo.invalidate([IGNORE_COMMENTS])])
            self._prefer_surroundings()
        self._total = max(self._total, len(self))
        return False

    def __len__(self) -> int:
        return len(self._urgent) + len(self._rest)

    def __contains__(self, unit: object) -> bool:
        return unit in self._urgent or unit in self._rest

    @property
    def has_urgent(self) -> bool:
        """Tells whether a unit that an edit affected still waits."""
        return bool(self._urgent)

    @property
    def percent(self) -> int:
        return 100 * (self._total - len(self)) // self._total if self else 100

    def settled(self) -> Span:
        """Returns the stretch around the focus in which no unit waits."""
        sides = [units.around(self.focus) for units in (self._urgent, self._rest)]
        start = max((extent(before).end for before, _ in sides if before), default=0)
        end = min((after.start for _, after in sides if after), default=len(self.document.text))
        return Span(start, end)

    def put_back(self, unit: Unit) -> None:
        self._rest.add(unit)

    def take(self) -> Unit:
        units = self._urgent or self._rest
        unit = units.nearest(self.focus)
        units.discard(unit)
        return unit

    def examine(self, unit: Unit) -> None:
        """The unit comes back to the backlog after an edit to anything that the count read."""
        count = self.working_set.examine(unit, self.focus)
        for units, number in ((self.flagged, count.total), (self.important, count.important)):
            if number:
                units.add(unit)
            else:
                units.discard(unit)
        if count.total:
            self.counts[unit] = count
        else:
            self.counts.pop(unit, None)
