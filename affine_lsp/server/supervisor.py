"""Sends the worker its messages, takes its answers, and replaces it when it is lost."""

import asyncio
import logging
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
from affine_lsp.server.process import WorkerProcess, patience_for
from affine_lsp.server.renewal import MemoryGrowth

TICK_SECONDS = 0.25
_PAUSE_SECONDS = 10
_START_UP_SECONDS = 60
_MAX_FAILED_STARTS = 4
_logger = logging.getLogger("affine_lsp")


class RequestFailed(JsonRpcException):
    CODE = -32803


class Owner(Protocol):
    """Whoever has the open files provides these methods."""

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
    progress: Callable[[int], None] | None


class _Channel:
    """Threads do the blocking, so a full socket never stalls the protocol."""

    def __init__(
        self, process: WorkerProcess, deliver: "Callable[[_Channel, FromWorker | None], None]"
    ) -> None:
        self.process = process
        self.outbox = queue.SimpleQueue[ToWorker | None]()
        self.is_ready = False
        self.growth = MemoryGrowth()
        self._connection = Connection(process.channel.detach())
        loop = asyncio.get_running_loop()

        def read() -> None:
            with suppress(RuntimeError):  # The event loop may have ended.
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
        self._channel: _Channel | None = _Channel(process, self._deliver)
        self._pending: dict[int, _Pending] = {}
        self._requests = count(1)
        self._failed_starts = 0
        self._beats, self._stalled, self._idle = 0, 0.0, 0.0

    @property
    def is_running(self) -> bool:
        return self._channel is not None

    def send(self, message: ToWorker) -> None:
        if self._channel:
            self._channel.outbox.put(message)
            self._channel.growth.edits += isinstance(message, Edit)

    async def ask(
        self, file: int, question: Question, progress: Callable[[int], None] | None = None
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
        """Fails those about one file, or all. The default reason is that the text has changed."""
        for request, pending in list(self._pending.items()):
            if file in (None, pending.ask.file):
                self._settle(request, error=error or JsonRpcContentModified())

    def _deliver(self, channel: _Channel, message: FromWorker | None) -> None:
        if channel is not self._channel:
            return
        match message:
            case None:
                self._replace(channel, channel.process.ending())
            case Ready():
                channel.is_ready, self._failed_starts = True, 0
            case Advice():
                self._owner.take_advice(message)
            case Working():
                if (pending := self._pending.get(message.request)) and pending.progress:
                    pending.progress(message.percent)
            case Answer():
                refusal = RequestFailed(message.refusal) if message.refusal else None
                self._settle(message.request, message.value, refusal)

    def tick(self) -> None:
        """Counts ticks, not the clock: time in which the machine slept is nobody's overrun."""
        if not (channel := self._channel):
            return
        activity = channel.process.heartbeat.read()
        is_still, self._beats = activity.beats == self._beats, activity.beats
        if not is_still:
            self._stalled = self._idle = 0
        elif self._pending or self._owner.awaits_advice():
            self._stalled += channel.process.own_share_of(TICK_SECONDS)
            self._idle = 0
            patience = patience_for(self._owner.largest_file())
            limit = patience if channel.is_ready else _START_UP_SECONDS
            if self._stalled > limit:
                self._replace(channel, f"took more than {limit:.0f} s")
        else:
            pause = min(_PAUSE_SECONDS, patience_for(0))
            self._stalled, self._idle = 0, self._idle + TICK_SECONDS
            if pause < self._idle <= pause + TICK_SECONDS:
                self._renew_if_grown(channel)

    def _renew_if_grown(self, channel: _Channel) -> None:
        if channel.is_ready and self._owner.largest_file():
            size = channel.process.resident_bytes()
            channel.growth.note_pause(size)
            if channel.growth.calls_for_renewal(size):
                self.stop()
                self._start()

    def _replace(self, channel: _Channel, how: str) -> None:
        self.stop()
        self._failed_starts += not channel.is_ready
        if self._failed_starts >= _MAX_FAILED_STARTS:
            reason = "the analysis process does not start; the server's log says why"
            self.fail_requests(None, RequestFailed(reason))
            self._owner.give_up(reason)
            return
        _logger.warning("the analysis process %s, and is being replaced", how)
        activity = channel.process.heartbeat.read()
        if not activity.nest:  # With a nest to skip, the request can be answered next time.
            self._settle(activity.request, error=RequestFailed(f"the analysis {how}"))
        if activity.nest or not activity.request:
            self._owner.blame(activity.file, activity.nest, how)
        self._start()

    def _start(self) -> None:
        self._channel = _Channel(WorkerProcess(), self._deliver)
        self._stalled = self._idle = 0
        self._owner.resend_files()
        for pending in self._pending.values():
            self.send(pending.ask)

    def stop(self) -> None:
        channel, self._channel = self._channel, None
        if channel:
            channel.stop()
