"""The worker process: all that needs isl. It looks for new messages after every small step."""

import gc
import logging
import select
import sys
import time
from contextlib import suppress
from multiprocessing.connection import Connection

from affine_lsp.editing.checking import EditRefused
from affine_lsp.ir.document import Document
from affine_lsp.runtime import die_with
from affine_lsp.server.heap import HEAP
from affine_lsp.server.launch import prepare_process
from affine_lsp.server.messages import (
    Answer,
    Ask,
    Cancel,
    Close,
    Edit,
    Open,
    Ready,
    Scroll,
    ToWorker,
    Working,
)
from affine_lsp.server.process import Heartbeat
from affine_lsp.server.worker.adviser import Adviser
from affine_lsp.server.worker.answers import answer, length_of

_PROGRESS_SECONDS = 0.25
_logger = logging.getLogger("affine_lsp")


class _Abandoned(BaseException):
    """Unwinds a request that nobody waits for any more, past every handler of failures."""


class Worker:
    def __init__(self, connection: Connection, heartbeat: Heartbeat) -> None:
        self._connection = connection
        self._heartbeat = heartbeat
        self._files: dict[int, Adviser] = {}  # the one that was used last comes last
        self._asks: dict[int, Ask] = {}

    def run(self) -> None:
        self._connection.send(Ready())
        while True:
            self._receive(wait=not self._asks and not self._busiest())
            self._answer_shorter_than(1)
            self._step()

    def _busiest(self) -> Adviser | None:
        waiting = [adviser for adviser in reversed(self._files.values()) if adviser.has_work]
        return max(waiting, key=lambda adviser: adviser.is_awaited, default=None)

    def _step(self) -> None:
        """What an edit changed comes before long requests, and they before the rest."""
        adviser = self._busiest()
        if self._asks and not (adviser and adviser.is_awaited):
            self._answer(min(self._asks.values(), key=lambda ask: length_of(ask.question)))
            gc.collect()  # a fix leaves a copy of the file behind
        elif adviser:
            self._heartbeat.beat(adviser.file)
            if advice := adviser.step():
                self._connection.send(advice)

    def _has_messages(self) -> bool:
        return bool(select.select([self._connection], [], [], 0)[0])

    def _receive(self, wait: bool = False) -> None:
        self._heartbeat.beat()
        while wait or self._has_messages():
            wait = False
            try:
                message = self._connection.recv()
            except (EOFError, OSError):
                sys.exit(0)
            self._take(message)

    def _take(self, message: ToWorker) -> None:
        match message:
            case Open():
                self._forget(message.file)
                self._heartbeat.beat(message.file)
                self._files[message.file] = Adviser(message, self._heartbeat, self._has_messages)
            case Edit():
                self._bring_forward(message.file).edit(message)
                self._drop_asks(message.file)
            case Scroll():
                self._bring_forward(message.file).scroll_to(message.visible)
            case Close():
                self._forget(message.file)
                self._drop_asks(message.file)
                HEAP.tidy()
            case Ask():
                self._bring_forward(message.file)
                self._asks[message.request] = message
            case Cancel():
                self._asks.pop(message.request, None)

    def _forget(self, file: int) -> None:
        if adviser := self._files.pop(file, None):
            adviser.backlog.working_set.release()

    def _bring_forward(self, file: int) -> Adviser:
        adviser = self._files[file] = self._files.pop(file)
        return adviser

    def _drop_asks(self, file: int) -> None:
        self._asks = {number: ask for number, ask in self._asks.items() if ask.file != file}

    def _answer_shorter_than(self, length: int) -> None:
        while ask := next((a for a in self._asks.values() if length_of(a.question) < length), None):
            self._answer(ask)
            self._receive()

    def _answer(self, ask: Ask) -> None:
        adviser = self._files[ask.file]
        next_progress = time.monotonic() + _PROGRESS_SECONDS

        def checkpoint(nest: int = 0) -> None:
            nonlocal next_progress
            if length := length_of(ask.question):
                self._receive()
                self._answer_shorter_than(length)
                if ask.request not in self._asks or self._files[ask.file] is not adviser:
                    raise _Abandoned  # after a change of settings, it is still asked and runs again
                if time.monotonic() > next_progress:
                    next_progress = time.monotonic() + _PROGRESS_SECONDS
                    self._connection.send(Working(ask.request))
            self._heartbeat.beat(ask.file, nest, ask.request)

        adviser.catch_up()
        self._heartbeat.beat(ask.file, request=ask.request)
        try:
            reply = Answer(ask.request, answer(adviser, ask.question, checkpoint))
        except _Abandoned:
            return
        except EditRefused as refusal:
            reply = Answer(ask.request, refusal=str(refusal))
        except Exception:
            _logger.exception("%s failed", ask.question)
            reply = Answer(ask.request, refusal="internal error; the server's log says more")
        self._asks.pop(ask.request, None)
        self._connection.send(reply)


def _warm_up() -> None:
    """Builds the parser while the server is still shaking hands with the editor."""
    list(Document("%m = memref.alloc() : memref<4xf32>").nests())


def main() -> None:
    parent, channel, shared = map(int, sys.argv[1:])
    die_with(parent)
    prepare_process()
    _warm_up()
    HEAP.tidy()
    with suppress(ConnectionError):
        Worker(Connection(channel), Heartbeat(shared)).run()


if __name__ == "__main__":
    main()
