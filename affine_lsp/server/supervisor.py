"""The server's end of the worker: messages, answers, and a new worker when one is lost or worn."""

import asyncio
import logging
import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from multiprocessing.connection import Connection
from typing import Any, Protocol

from pygls.exceptions import JsonRpcContentModified, JsonRpcException

from affine_lsp.server.messages import (
    Advice,
    Answer,
    Ask,
    Cancel,
    Edit,
    FromWorker,
    Question,
    Ready,
    ToWorker,
    Working,
)
from affine_lsp.server.process import WorkerProcess
from affine_lsp.server.renewal import Wear

TICK_SECONDS = 0.25
_PATIENCE_SECONDS = 10  # for one step, plus a second for each of these characters:
_CHARACTERS_A_SECOND = 500_000
_WHOLE_FILE_FACTOR = 6
_START_UP_SECONDS = 60
_MAX_FAILED_STARTS = 4
_logger = logging.getLogger("affine_lsp")


class RequestFailed(JsonRpcException):
    CODE = -32803


class Owner(Protocol):
    """Who has the files."""

    def take_advice(self, advice: Advice) -> None: ...
    def blame(self, file: int, nest: int, how: str) -> None: ...
    def resend_files(self) -> None: ...
    def give_up(self, reason: str) -> None: ...
    def awaits_advice(self) -> bool: ...
    def largest_file(self) -> int: ...


@dataclass(frozen=True)
class _Pending:
    ask: Ask
    future: "asyncio.Future[Any]"
    progress: Callable[[], None] | None


class _Link:
    """Threads do the blocking, so a full socket never stalls the protocol."""

    def __init__(
        self, process: WorkerProcess, deliver: "Callable[[_Link, FromWorker | None], None]"
    ) -> None:
        self.process = process
        self.outbox = queue.SimpleQueue[ToWorker | None]()
        self.is_ready = False
        self.wear = Wear()
        self._connection = Connection(process.channel.detach())
        loop = asyncio.get_running_loop()

        def read() -> None:
            with suppress(RuntimeError):  # the loop has ended
                with suppress(EOFError, OSError):
                    while True:
                        loop.call_soon_threadsafe(deliver, self, self._connection.recv())
                loop.call_soon_threadsafe(deliver, self, None)

        for target in (read, self._write):
            threading.Thread(target=target, daemon=True).start()

    def _write(self) -> None:
        with suppress(OSError):
            while message := self.outbox.get():
                self._connection.send(message)

    def stop(self) -> None:
        self.outbox.put(None)
        self.process.stop()


class Supervisor:
    def __init__(self, owner: Owner, process: WorkerProcess) -> None:
        self._owner = owner
        self._link: _Link | None = _Link(process, self._deliver)
        self._pending: dict[int, _Pending] = {}
        self._requests = count(1)
        self._failed_starts = 0
        self._beats, self._silence, self._rest = 0, 0.0, 0.0
        self._patience = float(os.environ.get("AFFINE_LSP_PATIENCE", _PATIENCE_SECONDS))

    @property
    def is_running(self) -> bool:
        return self._link is not None

    def send(self, message: ToWorker) -> None:
        if self._link:
            self._link.outbox.put(message)
            self._link.wear.edits += isinstance(message, Edit)

    async def ask(
        self, file: int, question: Question, progress: Callable[[], None] | None = None
    ) -> Any:
        ask = Ask(next(self._requests), file, question)
        future = asyncio.get_running_loop().create_future()
        self._pending[ask.request] = _Pending(ask, future, progress)
        self.send(ask)
        try:
            return await future
        finally:
            if self._pending.pop(ask.request, None):
                self.send(Cancel(ask.request))

    def _settle(self, request: int, value: Any = None, error: Exception | None = None) -> None:
        pending = self._pending.pop(request, None)
        if pending and not pending.future.done():
            pending.future.set_exception(error) if error else pending.future.set_result(value)

    def fail_requests(self, file: int | None, error: Exception | None = None) -> None:
        """Those about one file, or all; by default, because the text has changed."""
        for request, pending in list(self._pending.items()):
            if file in (None, pending.ask.file):
                self._settle(request, error=error or JsonRpcContentModified())

    def _deliver(self, link: _Link, message: FromWorker | None) -> None:
        if link is not self._link:
            return
        match message:
            case None:
                self._replace(link, "crashed")
            case Ready():
                link.is_ready, self._failed_starts = True, 0
            case Advice():
                self._owner.take_advice(message)
            case Working():
                if (pending := self._pending.get(message.request)) and pending.progress:
                    pending.progress()
            case Answer():
                refusal = RequestFailed(message.refusal) if message.refusal else None
                self._settle(message.request, message.value, refusal)

    def tick(self) -> None:
        """Counts ticks, not the clock: time in which the machine slept is nobody's overrun."""
        if not (link := self._link):
            return
        beats, _, nest, request = link.process.heartbeat.read()
        is_expected = bool(self._pending) or self._owner.awaits_advice()
        is_still, self._beats = beats == self._beats, beats
        self._silence = self._silence + TICK_SECONDS if is_still and is_expected else 0
        was_pausing = self._rest > self._patience
        self._rest = self._rest + TICK_SECONDS if is_still and not is_expected else 0
        patience = self._patience + self._owner.largest_file() / _CHARACTERS_A_SECOND
        if request and not nest:  # some steps of a fix take in the whole file
            patience *= _WHOLE_FILE_FACTOR
        if self._silence > (patience if link.is_ready else _START_UP_SECONDS):
            self._replace(link, f"took more than {patience:.0f} s")
        elif self._rest > self._patience and not was_pausing:
            self._renew_if_worn(link)

    def _renew_if_worn(self, link: _Link) -> None:
        if link.is_ready and self._owner.largest_file():
            size = link.process.resident_bytes()
            link.wear.note_rest(size)
            if link.wear.is_worn(size):
                self.stop()
                self._start()

    def _replace(self, link: _Link, how: str) -> None:
        self.stop()
        self._failed_starts += not link.is_ready
        if self._failed_starts >= _MAX_FAILED_STARTS:
            reason = "the analysis process does not start; the server's log says why"
            self.fail_requests(None, RequestFailed(reason))
            self._owner.give_up(reason)
            return
        _logger.warning("the analysis process %s, and is being replaced", how)
        activity = link.process.heartbeat.read()
        if not activity.nest:  # with a nest to skip, the request can be answered next time
            self._settle(activity.request, error=RequestFailed(f"the analysis {how}"))
        if activity.nest or not activity.request:
            self._owner.blame(activity.file, activity.nest, how)
        self._start()

    def _start(self) -> None:
        self._link = _Link(WorkerProcess(), self._deliver)
        self._silence = self._rest = 0
        self._owner.resend_files()
        for pending in self._pending.values():
            self.send(pending.ask)

    def stop(self) -> None:
        link, self._link = self._link, None
        if link:
            link.stop()
