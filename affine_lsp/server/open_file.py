"""Holds a file that is open in the editor: its text, its settings, and both processes' copies."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified

from affine_lsp.features.results import Finding
from affine_lsp.ir.document import Document
from affine_lsp.server.backlog import WARM_UNITS, Backlog
from affine_lsp.server.changes import apply_changes
from affine_lsp.server.client import Client
from affine_lsp.server.conversion import Converter, Json
from affine_lsp.server.heap import HEAP
from affine_lsp.server.messages import (
    Advice,
    Close,
    Edit,
    Open,
    Question,
    Scroll,
    Unprompted,
)
from affine_lsp.server.progress import ProgressBar, Token
from affine_lsp.server.publisher import Publisher, count_errors
from affine_lsp.server.supervisor import RequestFailed, Supervisor
from affine_lsp.settings import Settings
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Span, Splice

# How many workers one version of the text may cost: with a nest to skip next time, and without.
_MAX_SKIPS, _MAX_BLIND_LOSSES = 20, 3
_SETTINGS_WAIT_SECONDS = 1.0
_TIDY_SECONDS = 1.0  # By then, the cancelled tasks have let go of the file.
_HEAD_START_SECONDS = 0.005
_serials = count(1)
_logger = logging.getLogger("affine_lsp")


class OpenFile:
    def __init__(
        self, client: Client, worker: Supervisor, item: types.TextDocumentItem, settings: Settings
    ) -> None:
        self._client, self._worker = client, worker
        self.serial = next(_serials)
        self.uri = item.uri
        self.converter = Converter(item.uri, LineIndex(item.text), client.encoding)
        self.version = item.version
        # It identifies the text and, unlike a version, is never used twice.
        self.stamp = next(_serials)
        self.settings = settings
        self.coming_settings: asyncio.Task[None] | None = None
        self.publisher = Publisher(client, self.converter)
        self._revision = 0  # It counts the changes of the text and of the settings.
        self._backlog: Backlog | None = None
        self._last_edit = 0
        self._visible: Sequence[Span] = ()
        self._skipped: dict[int, str] = {}
        self._losses = Counter[bool]()  # They are counted by whether a nest was to blame.
        self._given_up: str | None = None
        self._publishing: asyncio.Task[None] | None = None
        self._start_over()

    @property
    def backlog(self) -> Backlog:
        if self._backlog is None:
            document = Document(self.converter.lines.text, self.settings)
            self._backlog = Backlog(document, count_errors, self._last_edit, WARM_UNITS)
        backlog, self._backlog = self._backlog, None  # Should this fail, the text is read afresh.
        backlog.catch_up()
        # The two texts are equal again. Sharing one index spares a second update for each edit.
        self.converter.lines.text = backlog.document.text
        self.converter.lines = backlog.document.lines
        self._backlog = backlog
        return backlog

    @property
    def document(self) -> Document:
        return self.backlog.document

    def _drop_backlog(self) -> None:
        if self._backlog is not None:
            self._backlog.working_set.release()
        self._backlog = None

    def _start_over(self) -> None:
        self._drop_backlog()
        self._next_revision([])
        self.send()

    def _next_revision(self, splices: Sequence[Splice]) -> None:
        self._revision += 1
        self.publisher.follow(splices)
        self.stop_publishing()
        self._publishing = asyncio.create_task(self._publish())

    def stop_publishing(self) -> None:
        if self._publishing:
            self._publishing.cancel()

    async def _publish(self) -> None:
        try:
            await self._await_settings()
            # Reading blocks the loop, so the requests that wait are passed on first.
            if self._backlog is None:
                await asyncio.sleep(_HEAD_START_SECONDS)
            await self.publisher.run(self.backlog, self.version)
        except Exception:
            _logger.exception("checking %s failed", self.uri)

    async def _await_settings(self) -> None:
        if (coming := self.coming_settings) and not coming.done():
            await asyncio.wait([coming], timeout=_SETTINGS_WAIT_SECONDS)
            if self.coming_settings is coming:
                self.coming_settings = None

    def send(self) -> None:
        """Sends the whole file to a worker that does not have it, or has it with other settings."""
        if self._given_up:
            self.give_up(self._given_up)
            return
        text, skipped = self.converter.lines.text, dict(self._skipped)
        message = Open(self.serial, self._revision, text, self.settings, self._last_edit, skipped)
        self._worker.send(message)
        self.scroll_to(self._visible)

    def scroll_to(self, visible: Sequence[Span]) -> None:
        self._visible = visible
        if visible and not self._given_up:
            self._worker.send(Scroll(self.serial, visible))

    def configure(self, settings: Settings) -> bool:
        if settings == self.settings:
            return False
        self.settings = settings
        self.publisher.drop_findings()
        self._start_over()
        return True

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        splices = apply_changes(self.converter, params.content_changes)
        self.version, self.stamp = params.text_document.version, next(_serials)
        self._last_edit = splices[-1].start if splices else self._last_edit
        self._worker.fail_requests(self.serial)
        if self._backlog is not None:
            self._backlog.note(splices)
        self._losses.clear()
        if self._given_up:
            self._given_up = None if self._worker.is_running else self._given_up
            self._next_revision(splices)
            self.send()
        else:
            self._worker.send(Edit(self.serial, self._revision + 1, splices))
            self._next_revision(splices)

    def close(self) -> None:
        self.stamp = next(_serials)
        self.stop_publishing()
        self._worker.fail_requests(self.serial)
        self._worker.send(Close(self.serial))
        self.publisher.close()
        self._drop_backlog()
        self._publishing = None
        asyncio.get_running_loop().call_later(_TIDY_SECONDS, HEAP.tidy)

    def take_advice(self, advice: Advice) -> None:
        if advice.revision == self._revision:
            self.publisher.take(advice, self.settings.max_diagnostics)
            if advice.is_complete and not self._given_up:
                self._losses.clear()

    def blame(self, nest: int, how: str) -> None:
        self._losses[bool(nest)] += 1
        if nest:
            self._skipped[nest] = how
        if self._losses[True] >= _MAX_SKIPS or self._losses[False] >= _MAX_BLIND_LOSSES:
            self._given_up = f"its analysis {how}, again and again; edit it to retry"

    def give_up(self, reason: str) -> None:
        """Errors and navigation go on: they need no worker."""
        self._given_up = reason
        self._worker.fail_requests(self.serial, RequestFailed(reason))
        skip = Finding("analysis-skipped", Span(0, 0), f"this file gets errors only: {reason}")
        findings = [skip] if self.settings.reports(skip.code) else []
        self.take_advice(Advice(self.serial, self._revision, findings, 0, Span(0, 0), 100))

    def require(self, stamp: int) -> None:
        if stamp != self.stamp:
            raise JsonRpcContentModified

    async def ask(self, question: Question, progress: Callable[[int], None] | None = None) -> Any:
        """Returns the worker's answer for the current text. It raises if the text changes first."""
        stamp = self.stamp
        await self._await_settings()
        self.require(stamp)
        if self._given_up and not isinstance(question, Unprompted):
            raise RequestFailed(self._given_up)
        if self._given_up:  # An editor would show each refusal.
            return None
        answer = await self._worker.ask(self.serial, question, progress)
        self.require(stamp)
        return answer

    async def ask_with_progress(
        self, question: Question, title: str, token: Token | None = None
    ) -> Any:
        """Shows a progress bar that can cancel the request, or moves the client's own."""
        request = asyncio.current_task()
        bar = ProgressBar(self._client, title, request.cancel if request else None, token)
        try:
            return await self.ask(question, bar.report)
        finally:
            bar.end()

    def workspace_edit(self, splices: Sequence[Splice]) -> Json:
        return self._client.workspace_edit(self.uri, self.version, self.converter.edits(splices))
