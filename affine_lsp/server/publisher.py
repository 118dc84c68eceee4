"""Publishes one file's diagnostics.

It finds the errors, adds the worker's advice and picks the moment.
"""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from lsprotocol import types

from affine_lsp.features.corrections import unknown_code_findings
from affine_lsp.features.errors import file_errors, own_errors_in
from affine_lsp.features.results import Finding, Related
from affine_lsp.features.silencing import is_reported
from affine_lsp.ir.document import Document
from affine_lsp.server.backlog import SMALL_CHARACTERS, Backlog
from affine_lsp.server.client import Client
from affine_lsp.server.conversion import Converter, Json
from affine_lsp.server.messages import Advice, is_warning
from affine_lsp.server.progress import ProgressBar
from affine_lsp.server.working_set import Count
from affine_lsp.syntax.spans import OffsetMap, Span, Splice
from affine_lsp.syntax.tree import Unit

SLICE_SECONDS = 0.002
STATUS = "affineLsp/status"
# How long a small file's first publication waits for the worker.
_WAIT_ON_OPEN, _WAIT_ON_EDIT, _WAIT_WITH_ERRORS = 4.0, 1.5, 0.5
_FIRST_ERRORS_SECONDS, _LATER_ERRORS_SECONDS = 0.015, 0.5
_PROGRESS_SECONDS = 0.5
_logger = logging.getLogger("affine_lsp")


def _errors_in(document: Document, unit: Unit) -> list[Finding]:
    try:
        return own_errors_in(document, unit)
    except Exception:
        _logger.exception("reading line %d failed", document.lines.line_of(unit.start) + 1)
        return []


def count_errors(document: Document, unit: Unit) -> Count:
    return Count(len(_errors_in(document, unit)))


def _moved(findings: Sequence[Finding], splice: Splice) -> list[Finding]:
    """Leaves out those whose text the splice changed."""
    place = OffsetMap([splice]).intact

    def moved(found: Finding, span: Span) -> Finding:
        related = (Related(at, note.message) for note in found.related if (at := place(note.span)))
        return replace(found, span=span, related=tuple(related))

    return [
        found if span == found.span and not found.related else moved(found, span)
        for found in findings
        if (span := place(found.span))
    ]


class Publisher:
    def __init__(self, client: Client, converter: Converter) -> None:
        self._client, self._converter = client, converter
        self._errors: list[Finding] = []
        # Until the worker has caught up, this is the old advice at its new places.
        self._advice: list[Finding] = []
        self._left_out = 0
        # This is the worker's latest report on the current text.
        self._report: Advice | None = None
        self._news = asyncio.Event()
        self._progress: ProgressBar | None = None
        self._has_published = False
        self._status: Json | None = None  # This status was sent last.

    @property
    def awaits_advice(self) -> bool:
        return not (self._report and self._report.is_complete)

    def follow(self, splices: Sequence[Splice]) -> None:
        self._report = None
        self._news.clear()
        for splice in splices:
            self._errors, self._advice = _moved(self._errors, splice), _moved(self._advice, splice)

    def take(self, report: Advice, limit: int) -> None:
        kept: list[Finding] = []
        if not report.is_complete:  # What has not been analysed again stays, or it would flicker.
            fresh = {(found.code, found.span) for found in report.findings}
            kept = [
                found
                for found in self._advice
                if not found.span.touches(*report.settled) and (found.code, found.span) not in fresh
            ]
        ranked = sorted(report.findings + kept, key=lambda found: not is_warning(found))
        self._advice = ranked[: limit or None]
        self._left_out = max(report.left_out, 0 if report.is_complete else self._left_out)
        self._report = report
        self._news.set()

    def drop_findings(self) -> None:
        self._errors, self._advice, self._left_out = [], [], 0

    async def run(self, backlog: Backlog, version: int) -> None:
        """Publishes for one version of the text, until the next one cancels it."""
        self._start_analysing()
        if len(backlog.document.text) <= SMALL_CHARACTERS:
            await self._gather_everything(backlog)
        else:
            await self._gather_first_news(backlog)
        shown = None
        while True:
            self._news.clear()
            if shown != (self._errors, self._advice, self._left_out):
                shown = (self._errors, self._advice, self._left_out)
                self._publish(backlog, version)
            self._show_progress(backlog)
            if backlog:
                await self._scan(backlog, _LATER_ERRORS_SECONDS, until_news=True)
            else:
                await self._hear_news(_PROGRESS_SECONDS if self.awaits_advice else None)

    async def _gather_everything(self, backlog: Backlog) -> None:
        """Simple clients take a version's first publication for its last."""
        await self._scan(backlog, _WAIT_ON_EDIT)
        wait = _WAIT_WITH_ERRORS if self._errors else _WAIT_ON_EDIT
        stop = time.monotonic() + (wait if self._has_published else _WAIT_ON_OPEN)
        while self.awaits_advice and time.monotonic() < stop:
            self._news.clear()
            await self._hear_news(stop - time.monotonic())

    async def _gather_first_news(self, backlog: Backlog) -> None:
        """Waits for a change in the errors, or else for the worker's report.

        Editors move old marks unaided.
        """
        before = self._errors
        await self._scan(backlog, _FIRST_ERRORS_SECONDS, only_urgent=True)
        if self._errors == before and not self._report:
            await self._scan(backlog, _LATER_ERRORS_SECONDS, until_news=True)
        if self._errors == before and not backlog:
            await self._hear_news(_LATER_ERRORS_SECONDS)

    async def _hear_news(self, seconds: float | None) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._news.wait()

    async def _scan(
        self, backlog: Backlog, seconds: float, only_urgent: bool = False, until_news: bool = False
    ) -> None:
        stop = time.monotonic() + seconds
        pause = time.monotonic() + SLICE_SECONDS
        while backlog.has_urgent if only_urgent else backlog:
            backlog.examine(backlog.take())
            if time.monotonic() > pause:
                if pause > stop or (until_news and self._news.is_set()):
                    break
                await asyncio.sleep(0)
                pause = time.monotonic() + SLICE_SECONDS
        self._errors = self._current_errors(backlog)

    def _current_errors(self, backlog: Backlog) -> list[Finding]:
        document = backlog.document
        errors = file_errors(document) + unknown_code_findings(document)
        errors += [error for unit in backlog.flagged for error in _errors_in(document, unit)]
        errors = [error for error in errors if is_reported(document, error.code, error.span)]
        for old in self._errors if backlog else ():
            unit = document.tree.part_at(old.span.start)
            if unit in backlog and unit not in backlog.flagged and old.severity == "error":
                errors.append(old)
        return sorted(errors, key=lambda error: error.span)

    def _publish(self, backlog: Backlog, version: int) -> None:
        findings, settings = self._errors + self._advice, backlog.document.settings
        if self._left_out and settings.reports("analysis-skipped"):
            findings.append(self._left_out_hint(settings.max_diagnostics))
        findings.sort(key=lambda finding: finding.span)
        able = "text_document.publish_diagnostics"
        with_related = bool(self._client.supports(f"{able}.related_information"))
        tags = self._client.supports(f"{able}.tag_support.value_set") or ()
        with_tags = types.DiagnosticTag.Unnecessary in tags
        diagnostics = [
            self._converter.diagnostic(found.under(settings), with_related, with_tags)
            for found in findings
        ]
        params = {"uri": self._converter.uri, "version": version, "diagnostics": diagnostics}
        self._client.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
        self._has_published = True

    def _left_out_hint(self, limit: int) -> Finding:
        more = "1 more finding is" if self._left_out == 1 else f"{self._left_out} more findings are"
        message = (
            f"{more} left out: only {limit} are shown, warnings first, then those nearest to "
            "where you are. Raise `max-diagnostics`, or run `affine-lsp check` to list all"
        )
        first_line = self._converter.lines.starts[1:2] or [len(self._converter.lines.text)]
        width = len(self._converter.lines.text[: min(first_line[0], 20)].rstrip("\r\n"))
        return Finding("analysis-skipped", Span(0, width), message)

    def _start_analysing(self) -> None:
        if not self._progress:
            name = PurePosixPath(unquote(self._converter.uri)).name
            self._progress = ProgressBar(self._client, f"Analysing {name}")
            self._progress.report(0)
            self._send_status()

    def _send_status(self) -> None:
        shown = len(self._errors) + len(self._advice)
        status: Json = {
            "uri": self._converter.uri,
            "state": "analysing" if self._progress else "idle",
        }
        if self._left_out:
            status |= {"shown": shown, "total": shown + self._left_out}
        if status != self._status:
            self._status = status
            self._client.notify(STATUS, status)

    def _show_progress(self, backlog: Backlog) -> None:
        if not backlog and not self.awaits_advice:
            self._stop_analysing()
        elif self._progress:
            self._progress.report(min(self._report.percent if self._report else 0, backlog.percent))
        self._send_status()

    def _stop_analysing(self) -> None:
        if self._progress:
            self._progress.end()
            self._progress = None

    def close(self) -> None:
        self._stop_analysing()
        if self._status:
            self._left_out = 0
            self._send_status()
        params = {"uri": self._converter.uri, "diagnostics": []}
        self._client.notify(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
