"""The worker's background analysis of one file, and its choice of what to publish."""

import heapq
import logging
import time
import zlib
from collections.abc import Callable
from math import inf

from affine_lsp.features.diagnostics import advice_in
from affine_lsp.features.results import Finding
from affine_lsp.features.silencing import is_reported
from affine_lsp.ir.document import Document
from affine_lsp.server.backlog import IGNORE_COMMENTS, Backlog, distance, extent
from affine_lsp.server.messages import Advice, Edit, Open
from affine_lsp.server.process import Heartbeat
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.tree import Unit

_FIRST_REPORT_SECONDS, _REPORT_SECONDS = 0.04, 1.0
_GLIMPSE = 12  # findings
_WARM_UNITS = 2000  # about 6,000 lines
_logger = logging.getLogger("affine_lsp")


class _Interrupted(Exception):
    """A message came in, which may well outdate the report that is being worded."""


class Adviser:
    def __init__(self, opened: Open, heartbeat: Heartbeat, has_mail: Callable[[], bool]) -> None:
        self.file, self.revision = opened.file, opened.revision
        self._skipped = opened.skipped
        self._pulse, self._has_mail = heartbeat, has_mail
        document = Document(opened.text, opened.settings)
        shown = opened.settings.max_diagnostics  # what is shown is worded again and again
        warm_units = max(_WARM_UNITS, 4 * shown) if shown else None
        self.backlog = Backlog(document, self._count, opened.last_edit, warm_units)
        self._published = Span(0, len(opened.text))  # where the last report left nothing out
        self._report_by: float | None = time.monotonic() + _FIRST_REPORT_SECONDS
        self.is_awaited = True  # the editor has not yet heard about its last change
        self._is_behind = False

    @property
    def document(self) -> Document:
        return self.backlog.document

    def catch_up(self) -> None:
        if self._is_behind:
            self._is_behind = False
            self._pulse.beat(self.file)
            self.backlog.catch_up()
            self._report_by = time.monotonic() + _FIRST_REPORT_SECONDS

    @property
    def has_work(self) -> bool:
        return self.is_awaited or self._report_by is not None

    def edit(self, edit: Edit) -> None:
        self.revision = edit.revision
        self.backlog.note(edit.splices)
        self.is_awaited = self._is_behind = True

    def look_at(self, offset: int) -> None:
        """The user is here, so analyse here next, and show what was left out here."""
        self.backlog.focus = offset
        if not self._published.touches(offset, offset):
            self._report_by = time.monotonic()

    def fingerprint(self, unit: Unit) -> int:
        """Of its text: a nest that was skipped is tried again once it has been edited."""
        start, end = extent(unit)
        return zlib.crc32(self.document.text[start:end].encode(errors="replace")) + 1

    def why_skipped(self, unit: Unit) -> str | None:
        how = self._skipped and self._skipped.get(self.fingerprint(unit))
        return f"this op was skipped because its analysis {how}; edit it to retry" if how else None

    def _findings(self, unit: Unit) -> list[Finding]:
        document = self.document
        self._pulse.beat(self.file, self.fingerprint(unit))
        if reason := self.why_skipped(unit):
            op = document.op(unit)
            skip = Finding("analysis-skipped", op.name_span if op else extent(unit), reason)
            return [skip] if is_reported(document, skip.code, skip.span) else []
        try:
            return advice_in(document, unit)
        except Exception:
            line = document.lines.line_of(unit.start) + 1
            _logger.exception("the analysis of line %d failed", line)
            return []

    def _count(self, document: Document, unit: Unit) -> int:
        document.memo.read(IGNORE_COMMENTS)
        return len(self._findings(unit))

    def step(self) -> Advice | None:
        """Analyses one unit, and returns a report if one is due."""
        self.catch_up()
        backlog = self.backlog
        had_urgent = backlog.has_urgent
        if backlog:
            backlog.examine(backlog.take())
        is_edit_done = (had_urgent or self.is_awaited) and not backlog.has_urgent
        if backlog and not is_edit_done and time.monotonic() < (self._report_by or 0):
            return None
        limit = self.document.settings.max_diagnostics
        # Wording hundreds of findings takes longer than analysing an edit, so the edit goes first.
        is_glimpse = self.is_awaited and min(len(backlog.flagged), limit or inf) > 2 * _GLIMPSE
        try:
            advice = self._glimpse() if is_glimpse else self._report(limit)
        except _Interrupted:
            self._report_by = time.monotonic()
            return None
        self.is_awaited = False
        pause = 0 if is_glimpse else _REPORT_SECONDS
        self._report_by = None if advice.is_complete else time.monotonic() + pause
        return advice

    def _nearest(self, places: set[int], limit: int) -> tuple[list[Finding], set[Unit], int]:
        """The findings nearest to the places, their units, and how far the search went.

        Messages name lines, so those that are published are worded anew for each version.
        """
        backlog, count = self.backlog, 0
        findings: list[Finding] = []
        units: set[Unit] = set()
        nearest = heapq.merge(*map(backlog.flagged.outward, places), key=lambda pair: pair[0])
        for away, unit in nearest:
            if limit and count >= limit:
                return findings, units, away
            if unit not in units:
                units.add(unit)
                if not self.is_awaited and len(units) % _GLIMPSE == 0 and self._has_mail():
                    raise _Interrupted
                count += backlog.counts[unit]
                if unit in backlog.working_set.thinned and unit not in backlog:
                    backlog.put_back(unit)
                if unit not in backlog:
                    findings += self._findings(unit)
        return findings, units, len(self.document.text)

    def _glimpse(self) -> Advice:
        backlog, at = self.backlog, self.backlog.last_edit
        findings, _, reach = self._nearest({at}, _GLIMPSE)
        findings.sort(key=lambda found: distance(found.span, at))
        start, end = backlog.settled()
        settled = Span(max(start, at - reach + 1), min(end, at + reach - 1))
        return Advice(self.file, self.revision, findings, 0, settled, min(backlog.percent, 99))

    def _report(self, limit: int) -> Advice:
        backlog = self.backlog
        places = {backlog.last_edit, backlog.focus}
        findings, units, reach = self._nearest(places, limit)
        self._pulse.beat(self.file)
        backlog.working_set.pinned = units
        left_out = max(sum(backlog.counts.values()) - limit, 0) if limit else 0
        if limit and len(findings) > limit:
            findings.sort(key=lambda found: min(distance(found.span, at) for at in places))
            del findings[limit:]
            reach = min(distance(findings[-1].span, at) for at in places)
        margin = reach // 2 if left_out else len(self.document.text)
        self._published = Span(backlog.focus - margin, backlog.focus + margin)
        settled = backlog.settled()
        return Advice(self.file, self.revision, findings, left_out, settled, backlog.percent)
