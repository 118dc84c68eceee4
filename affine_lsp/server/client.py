"""The editor: what it can do, and what the server says to it unasked."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import reduce
from typing import Any
from uuid import uuid4

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from affine_lsp.server.conversion import Json

_QUIET_SECONDS = 0.7


class Client:
    def __init__(self, server: LanguageServer) -> None:
        self.protocol = server.protocol
        self.notify = server.protocol.notify
        self.request = server.protocol.send_request_async
        self._server = server

    def supports(self, path: str) -> Any:
        """A capability, by its dotted attributes; None if it is absent."""
        root: Any = self._server.client_capabilities
        return reduce(lambda part, name: getattr(part, name, None), path.split("."), root)

    @property
    def is_our_extension(self) -> bool:
        experimental = self.supports("experimental")
        return isinstance(experimental, dict) and bool(experimental.get("affineLsp"))

    @property
    def takes_action_literals(self) -> bool:
        """Whether code actions may be more than commands."""
        declared = self.supports("text_document.code_action")
        if not declared or declared.code_action_literal_support:
            return bool(declared)
        # These concern literals alone, and a client that applies no edits has no use for commands.
        implied = declared.resolve_support or declared.disabled_support or declared.data_support
        return bool(implied) and not self.supports("workspace.apply_edit")

    @property
    def resolves_edits(self) -> bool:
        """Whether an action's edit can wait until the user chooses it."""
        properties = self.supports("text_document.code_action.resolve_support.properties") or ()
        keeps_data = self.supports("text_document.code_action.data_support")
        return bool(keeps_data) and "edit" in properties

    @property
    def prefers_markdown(self) -> bool:
        formats = self.supports("text_document.hover.content_format") or ()
        known = (kind for kind in formats if isinstance(kind, types.MarkupKind))
        return next(known, None) is types.MarkupKind.Markdown

    @property
    def encoding(self) -> str:
        encoding = self._server.workspace.position_encoding
        return types.PositionEncodingKind(encoding).value

    def to_json(self, value: object) -> Json:
        converted: Json = self.protocol.fm.converter.unstructure(value)
        return converted

    def show(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        # Editors turn `[text](target)` in a message into a link, and messages quote user's text.
        text = f"affine-lsp: {message}".replace("](", "] (")
        self.notify(types.WINDOW_SHOW_MESSAGE, {"type": kind.value, "message": text})

    def workspace_edit(self, uri: str, version: int | None, edits: list[Json]) -> Json:
        if not self.supports("workspace.workspace_edit.document_changes"):
            return {"changes": {uri: edits}}
        document = {"uri": uri, "version": version}
        return {"documentChanges": [{"textDocument": document, "edits": edits}]}


class ProgressBar:
    """Appears only once the work has taken a while."""

    def __init__(
        self, client: Client, title: str, on_cancel: Callable[[], object] | None = None
    ) -> None:
        self._client, self._title, self._on_cancel = client, title, on_cancel
        self._shown_from = time.monotonic() + _QUIET_SECONDS
        self._creation: asyncio.Future[Any] | None = None
        self._token = str(uuid4())
        self._percent: int | None = None
        self._has_begun = self._has_ended = False

    def _send(self, **value: Any) -> None:
        self._client.notify(types.PROGRESS, {"token": self._token, "value": value})

    def report(self, percent: int | None = None) -> None:
        if percent is not None and (self._percent is None or percent > self._percent):
            self._percent = percent
            if self._has_begun:
                self._send(kind="report", percentage=percent)
        is_due = not self._creation and time.monotonic() > self._shown_from
        if is_due and self._client.supports("window.work_done_progress"):
            method = types.WINDOW_WORK_DONE_PROGRESS_CREATE
            self._creation = self._client.request(method, {"token": self._token})
            self._creation.add_done_callback(self._begin)

    def _begin(self, creation: "asyncio.Future[Any]") -> None:
        if creation.cancelled() or creation.exception():
            return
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
        if self._has_begun:
            self._client.protocol.progress.tokens.pop(self._token, None)
            self._send(kind="end")
