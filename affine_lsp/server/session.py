"""Holds one editor's session: its open files, their settings and the worker."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any

import psutil
from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from affine_lsp.server.client import Client
from affine_lsp.server.configuration import Configuration
from affine_lsp.server.messages import Advice
from affine_lsp.server.open_file import OpenFile
from affine_lsp.server.process import WorkerProcess
from affine_lsp.server.supervisor import TICK_SECONDS, Supervisor
from affine_lsp.settings import FILE_NAME

_TICKS_BETWEEN_LOOKS = 4  # The settings files and the editor's process are looked at this often.


def _if_visible(process: int | None) -> int | None:
    """In a container, the editor's process may never have been visible."""
    return process if process and psutil.pid_exists(process) else None


class Session:
    def __init__(self, client: Client, process: WorkerProcess, editor: int | None) -> None:
        self.client = client
        self.files: dict[str, OpenFile] = {}
        self.worker = Supervisor(self, process)
        self.configuration = Configuration(client)
        self._editor = _if_visible(editor)
        self._worker_failure: str | None = None
        self._tasks: set[asyncio.Task[None]] = set()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> "asyncio.Task[None]":
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _tell(self, method: str, params: object = None) -> None:
        with suppress(JsonRpcException):
            await self.client.request(method, params)

    def file(self, uri: str) -> OpenFile:
        if uri not in self.files:
            raise JsonRpcInvalidParams(f"{uri} is not open")
        return self.files[uri]

    def initialize(self, params: types.InitializeParams) -> None:
        root = self.client.protocol.workspace.root_path
        self.configuration.initialize(params.initialization_options, root)
        self._editor = self._editor or _if_visible(params.process_id)

    def initialized(self, _: object) -> None:
        if self.configuration.can_pull:
            self._spawn(self.configuration.pull(None))
        watchers = {"watchers": [{"globPattern": f"**/{FILE_NAME}"}]}
        for capability, method, options in (
            ("did_change_watched_files", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers),
            ("did_change_configuration", types.WORKSPACE_DID_CHANGE_CONFIGURATION, {}),
        ):
            if self.client.supports(f"workspace.{capability}.dynamic_registration"):
                entry = {"id": method, "method": method, "registerOptions": options}
                params = {"registrations": [entry]}
                self._spawn(self._tell(types.CLIENT_REGISTER_CAPABILITY, params))

    def open(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        if item.uri in self.files:
            self.files[item.uri].close()
        file = OpenFile(self.client, self.worker, item, self.configuration.settings(item.uri))
        self.files[item.uri] = file
        if self._worker_failure:
            file.give_up(self._worker_failure)
        if self.configuration.can_pull:
            file.coming_settings = self._spawn(self._pull_settings(file))

    def change(self, params: types.DidChangeTextDocumentParams) -> None:
        if file := self.files.get(params.text_document.uri):
            file.change(params)
            self._configure(file)

    def close(self, params: types.DidCloseTextDocumentParams) -> None:
        if file := self.files.pop(params.text_document.uri, None):
            file.close()
            self.configuration.forget(file.uri)

    def change_configuration(self, params: types.DidChangeConfigurationParams) -> None:
        self.configuration.push(params.settings)
        if not self.configuration.can_pull:
            self.read_settings()
            return
        self._spawn(self.configuration.pull(None))
        for file in self.files.values():
            file.coming_settings = self._spawn(self._pull_settings(file))

    async def _pull_settings(self, file: OpenFile) -> None:
        await self.configuration.pull(file.uri)
        if self.files.get(file.uri) is file:
            self._configure(file)

    def read_settings(self, _: object = None) -> None:
        for file in self.files.values():
            self._configure(file)

    def _configure(self, file: OpenFile) -> None:
        has_changed = file.configure(self.configuration.settings(file.uri))
        if has_changed and self.client.supports("workspace.inlay_hint.refresh_support"):
            self._spawn(self._tell(types.WORKSPACE_INLAY_HINT_REFRESH))

    async def watch(self) -> None:
        """Returns when the editor is gone. Editors do not watch above the workspace, so we look."""
        while not self._editor or psutil.pid_exists(self._editor):
            for _ in range(_TICKS_BETWEEN_LOOKS):
                await asyncio.sleep(TICK_SECONDS)
                self.worker.tick()
            self.read_settings()

    def shut_down(self, _: object = None) -> None:
        for file in self.files.values():
            file.stop_publishing()
        self.files.clear()
        self.worker.stop()

    def _numbered(self, serial: int) -> OpenFile | None:
        return next((file for file in self.files.values() if file.serial == serial), None)

    def take_advice(self, advice: Advice) -> None:
        if file := self._numbered(advice.file):
            file.take_advice(advice)

    def blame(self, file: int, nest: int, how: str) -> None:
        if culprit := self._numbered(file):
            culprit.blame(nest, how)

    def resend_files(self) -> None:
        for file in self.files.values():
            file.send()

    def give_up(self, reason: str) -> None:
        self._worker_failure = reason
        self.client.show(f"only errors and navigation work: {reason}", types.MessageType.Error)
        for file in self.files.values():
            file.give_up(reason)

    def awaits_advice(self) -> bool:
        return any(file.publisher.awaits_advice for file in self.files.values())

    def largest_file(self) -> int:
        return max((len(file.converter.lines.text) for file in self.files.values()), default=0)
