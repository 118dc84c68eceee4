"""Shows a bar in the editor, which appears once work has taken a while and only moves forward."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any
from uuid import uuid4

from lsprotocol import types

from affine_lsp.server.client import Client

Token = int | str
_QUIET_SECONDS = 0.7


class ProgressBar:
    def __init__(
        self,
        client: Client,
        title: str,
        on_cancel: Callable[[], object] | None = None,
        token: Token | None = None,
    ) -> None:
        """With a `token`, the bar is one that the client has made for its request."""
        self._client, self._title, self._on_cancel = client, title, on_cancel
        self._token = str(uuid4()) if token is None else token
        self._percent: int | None = None
        self._has_begun = self._has_ended = False
        appear = self._create if token is None else self._begin
        self._timer = asyncio.get_running_loop().call_later(_QUIET_SECONDS, appear)

    def _send(self, **value: Any) -> None:
        self._client.notify(types.PROGRESS, {"token": self._token, "value": value})

    def report(self, percent: int) -> None:
        if self._percent is None or percent > self._percent:
            self._percent = percent
            if self._has_begun:
                self._send(kind="report", percentage=percent)

    def _create(self) -> None:
        def begin(creation: "asyncio.Future[Any]") -> None:
            if not creation.cancelled() and not creation.exception():
                self._begin()

        if self._client.supports("window.work_done_progress"):
            method = types.WINDOW_WORK_DONE_PROGRESS_CREATE
            self._client.request(method, {"token": self._token}).add_done_callback(begin)

    def _begin(self) -> None:
        self._has_begun = True
        if on_cancel := self._on_cancel:
            cancellation = self._client.protocol.progress.tokens[self._token] = Future[None]()
            cancellation.add_done_callback(lambda _: on_cancel())
        amount = {} if self._percent is None else {"percentage": self._percent}
        self._send(kind="begin", title=self._title, cancellable=bool(on_cancel), **amount)
        if self._has_ended:
            self.end()

    def end(self) -> None:
        self._has_ended = True
        self._timer.cancel()
        if self._has_begun:
            self._client.protocol.progress.tokens.pop(self._token, None)
            self._send(kind="end")
