"""Analyses one file in the worker's background, and chooses what to publish."""

import heapq
import logging
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import inf

from affine_lsp.features.diagnostics import advice_in, advice_on_accesses
from affine_lsp.features.results import Finding
from affine_lsp.features.silencing import is_reported
from affine_lsp.ir.document import Document
from affine_lsp.server.backlog import (
    IGNORE_COMMENTS,
    SMALL_CHARACTERS,
    WARM_UNITS,
    Backlog,
    UnitSet,
    distance,
    extent,
)
from affine_lsp.server.messages import Advice, Edit, Open, is_warning
from affine_lsp.server.process import Heartbeat
from affine_lsp.server.worker.dump_check import DumpCheck
from affine_lsp.server.working_set import Count
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.tree import Unit

_FIRST_REPORT_SECONDS, _REPORT_SECONDS = 0.04, 1.0
_FEW = 12  # The first report after an edit has this many findings.
_logger = logging.getLogger("affine_lsp")


class _Interrupted(Exception):
    """A message came in, which may well outdate the report that is being worded."""


def _fingerprint(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) + 1


class Adviser:
    def __init__(
        self, opened: Open, heartbeat: Heartbeat, has_messages: Callable[[], bool]
    ) -> None:
        self.file, self.revision = opened.file, opened.revision
        self._skipped = opened.skipped
        self._heartbeat, self._has_messages = heartbeat, has_messages
        document = Document(opened.text, opened.settings)
        shown = opened.settings.max_diagnostics  # What is shown is worded again and again.
        warm_units = max(WARM_UNITS, 4 * shown) if shown else None
        self.backlog = Backlog(document, self._count, opened.last_edit, warm_units)
        self._dump = DumpCheck(document)
        self._cursor = opened.last_edit
        self._visible: list[int] = []  # This is the middle of each pane that shows the file.
        # In these spans, the last report left nothing out.
        self._published = [Span(0, len(opened.text))]
        self._report_by: float | None = time.monotonic() + _FIRST_REPORT_SECONDS
        self.is_awaited = True  # The editor has not yet heard about its last change.
        self._is_behind = False
        # The last edit wrote this, and it has not been looked at yet.
        self._typed: Span | None = None

    @property
    def document(self) -> Document:
        return self.backlog.document

    def catch_up(self) -> None:
        if self._is_behind:
            self._is_behind = False
            self._heartbeat.beat(self.file)
            self.backlog.catch_up()
            self._dump = DumpCheck(self.document)
            self._cursor = self.backlog.last_edit
            self._report_by = time.monotonic() + _FIRST_REPORT_SECONDS

    @property
    def has_work(self) -> bool:
        return self.is_awaited or self._report_by is not None

    def edit(self, edit: Edit) -> None:
        self.revision = edit.revision
        self.backlog.note(edit.splices)
        self._dump.stop()
        self.is_awaited = self._is_behind = True
        for splice in edit.splices[-1:]:
            self._typed = Span(splice.start, splice.start + len(splice.text))

    def close(self) -> None:
        self._dump.stop()
        self.backlog.working_set.release()

    def look_at(self, offset: int) -> None:
        self._cursor = offset
        self._turn_to(Span(offset, offset))

    def scroll_to(self, panes: Sequence[Span]) -> None:
        """The first pane is the one that the user is in."""
        self._visible = [(start + end) // 2 for start, end in panes]
        for pane in reversed(panes):
            self._turn_to(pane)

    def _turn_to(self, place: Span) -> None:
        """The user is here, so analyse here next, and show what was left out here."""
        self.backlog.focus = (place.start + place.end) // 2
        if not any(start <= place.start and place.end <= end for start, end in self._published):
            self._report_by = time.monotonic()

    def fingerprint(self, unit: Unit) -> int:
        """It comes from the text, so that a skipped nest is tried again after an edit."""
        start, end = extent(unit)
        return _fingerprint(self.document.text[start:end])

    def why_skipped(self, unit: Unit) -> str | None:
        how = self._skipped and self._skipped.get(self.fingerprint(unit))
        return f"this op was skipped because its analysis {how}; edit it to retry" if how else None

    def _findings(self, unit: Unit) -> list[Finding]:
        document = self.document
        self._heartbeat.beat(self.file, self.fingerprint(unit))
        if not (reason := self.why_skipped(unit)):
            try:
                return [found.under(document.settings) for found in advice_in(document, unit)]
            except Exception:
                line = document.lines.line_of(unit.start) + 1
                _logger.exception("the analysis of line %d failed", line)
                reason = "this op was skipped after an internal error; the server's log says more"
        op = document.op(unit)
        skip = Finding("analysis-skipped", op.name_span if op else extent(unit), reason)
        return [skip] if is_reported(document, skip.code, skip.span) else []

    def _important(self, unit: Unit, findings: list[Finding]) -> list[Finding]:
        """A nest that stopped a worker may hide warnings, so the note on it ranks with them."""
        return findings if self.why_skipped(unit) else list(filter(is_warning, findings))

    def _count(self, document: Document, unit: Unit) -> Count:
        document.memo.read(IGNORE_COMMENTS)
        findings = self._findings(unit)
        return Count(len(findings), len(self._important(unit, findings)))

    def step(self) -> Advice | None:
        """Analyses one unit, and returns a report if one is due."""
        self.catch_up()
        if first := self._report_on_typed():
            return first
        backlog = self.backlog
        had_urgent = backlog.has_urgent
        if backlog:
            backlog.examine(backlog.take())
        elif not self._dump.is_done and self._report_by == inf and not self._dump.step():
            return None
        is_edit_done = (had_urgent or self.is_awaited) and not backlog.has_urgent
        if backlog and not is_edit_done and time.monotonic() < (self._report_by or 0):
            return None
        limit = self.document.settings.max_diagnostics
        # Wording hundreds of findings takes longer than analysing an edit, so the edit goes first.
        is_brief = self.is_awaited and min(len(backlog.flagged), limit or inf) > 2 * _FEW
        try:
            advice = self._report_near_edit() if is_brief else self._report(limit)
        except _Interrupted:
            self._report_by = time.monotonic()
            return None
        self.is_awaited = False
        pause = 0 if is_brief else _REPORT_SECONDS
        if not is_brief and not backlog:
            pause = inf  # Only a dump's verification is left, which says when it has news.
        self._report_by = None if advice.is_complete else time.monotonic() + pause
        return advice

    def _report_on_typed(self) -> Advice | None:
        """Findings on the accesses that were just typed, ahead of those on the loops around."""
        typed, self._typed, document = self._typed, None, self.document
        if typed is None or typed.start == typed.end or len(document.text) <= SMALL_CHARACTERS:
            return None
        unit = document.tree.part_at((typed.start + typed.end) // 2)
        if unit is None or unit.inner or unit not in self.backlog or self.why_skipped(unit):
            return None
        self._heartbeat.beat(self.file, self.fingerprint(unit))
        found = advice_on_accesses(document, unit)
        new = [each.under(document.settings) for each in found if each.span.touches(*typed)]
        nothing_settled, percent = Span(-1, -1), min(self.backlog.percent, 99)
        return Advice(self.file, self.revision, new, 0, nothing_settled, percent) if new else None

    def _nearest(
        self, among: UnitSet, places: set[int], limit: float, count: Callable[[Count], int]
    ) -> tuple[list[Unit], int]:
        """Returns the nearest units whose counts reach the limit, and how far the search went."""
        units: dict[Unit, None] = {}
        for away, unit in heapq.merge(*map(among.outward, places), key=lambda pair: pair[0]):
            if limit <= 0:
                return list(units), away
            if unit not in units and (number := count(self.backlog.counts[unit])):
                units[unit] = None
                limit -= number
        return list(units), len(self.document.text)

    def _worded(self, units: Iterable[Unit]) -> Iterator[tuple[Unit, list[Finding]]]:
        """Messages name lines, so those that are published are worded anew for each version."""
        backlog = self.backlog
        for number, unit in enumerate(units, 1):
            if not self.is_awaited and number % _FEW == 0 and self._has_messages():
                raise _Interrupted
            if unit in backlog.working_set.thinned and unit not in backlog:
                backlog.put_back(unit)
            if unit not in backlog:
                yield unit, self._findings(unit)

    def _report_near_edit(self) -> Advice:
        backlog, at = self.backlog, self.backlog.last_edit
        units, reach = self._nearest(backlog.flagged, {at}, _FEW, lambda count: count.total)
        findings = [finding for _, found in self._worded(units) for finding in found]
        findings.sort(key=lambda found: distance(found.span, at))
        start, end = backlog.settled()
        settled = Span(max(start, at - reach + 1), min(end, at + reach - 1))
        return Advice(self.file, self.revision, findings, 0, settled, min(backlog.percent, 99))

    def _report(self, limit: int) -> Advice:
        backlog, size = self.backlog, len(self.document.text)
        places = {backlog.last_edit, self._cursor, *self._visible}

        def away(found: Finding) -> int:
            return min(distance(found.span, at) for at in places)

        room = (limit or inf) - len(self._dump.findings)
        first, first_reach = self._nearest(backlog.important, places, room, lambda n: n.important)
        room -= sum(backlog.counts[unit].important for unit in first)
        rest, reach = self._nearest(backlog.flagged, places, room, lambda n: n.total - n.important)
        important = list(self._dump.findings)
        others: list[Finding] = []
        for unit, found in self._worded(dict.fromkeys(first + rest)):
            important += (chosen := self._important(unit, found))
            others += [finding for finding in found if finding not in chosen]
        self._heartbeat.beat(self.file)
        backlog.working_set.pinned = {*first, *rest}

        findings, reach = important + others, reach if rest else first_reach
        if limit and len(findings) > limit:
            findings = (sorted(important, key=away) + sorted(others, key=away))[:limit]
            reach = min(reach, away(findings[-1]))
        total = sum(count.total for count in backlog.counts.values()) + len(self._dump.findings)
        left_out = max(total - limit, 0) if limit else 0
        margin = reach // 2 if left_out else size
        self._published = [Span(at - margin, at + margin) for at in places]
        percent = backlog.percent if self._dump.is_done else min(backlog.percent, 99)
        return Advice(self.file, self.revision, findings, left_out, backlog.settled(), percent)
