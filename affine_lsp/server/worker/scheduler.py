"""Decides what the worker does next.

The worker itself analyses files in the background, and answers quick questions such as hovers. All
others go to helpers. Between two steps of isl, it attends to the files that it is not in the
middle of, so that one hard nest holds up no other file.
"""

import select
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection

from affine_lsp.polyhedral.budget import between_steps
from affine_lsp.server.heap import HEAP
from affine_lsp.server.messages import (
    ActionsIn,
    Ask,
    Cancel,
    Close,
    Edit,
    HintsIn,
    HoverAt,
    Open,
    Ready,
    Scroll,
    ToWorker,
)
from affine_lsp.server.process import Heartbeat
from affine_lsp.server.worker.adviser import Adviser
from affine_lsp.server.worker.answers import is_quick, quick_answer, reply_to
from affine_lsp.server.worker.delegation import Delegation

_LOOK_SECONDS = 0.01  # In the middle of an analysis, it looks for messages this often.
_BEAT_SECONDS = 0.2  # While helpers work, it gives a sign of life this often.
_IDLE_SECONDS = 60  # After this long, idle helpers give their memory back.


class _Abandoned(BaseException):
    """Unwinds a request that nobody waits for any more, past every handler of failures."""


class Scheduler:
    def __init__(self, connection: Connection, heartbeat: Heartbeat) -> None:
        self._connection = connection
        self._heartbeat = heartbeat
        self._helpers = Delegation(connection.send)
        self._files: dict[int, Adviser] = {}  # The one that was used last comes last.
        self._asks: dict[int, Ask] = {}  # No helper has these questions.
        # The files that are being analysed, innermost last, each with the request that it is for.
        self._engaged: dict[int, Ask | None] = {}
        # These messages are about those files, and wait for them.
        self._postponed: list[ToWorker] = []
        self._next_look = 0.0

    def run(self) -> None:
        self._connection.send(Ready())
        between_steps(self._interject)
        while True:
            self._receive(self._time_to_wait())
            self._attend()
            self._step()

    def _time_to_wait(self) -> float | None:
        if self._postponed or self._next_ask() or self._next_hints() or self._busiest():
            return 0
        if self._helpers.connections:
            return _BEAT_SECONDS
        return _IDLE_SECONDS if self._helpers.has_idle else None

    def _busiest(self) -> Adviser | None:
        waiting = [adviser for adviser in reversed(self._files.values()) if adviser.has_work]
        return max(waiting, key=lambda adviser: adviser.is_awaited, default=None)

    def _next_hints(self) -> Ask | None:
        return next((ask for ask in self._asks.values() if isinstance(ask.question, HintsIn)), None)

    def _step(self) -> None:
        """What an edit changed comes before hints, and they before the rest."""
        adviser, hints = self._busiest(), self._next_hints()
        if hints and not (adviser and adviser.is_awaited):
            self._answer(hints)
        elif adviser:
            self._heartbeat.beat(adviser.file)
            with self._analysing(adviser.file):
                advice = adviser.step()
            if advice:
                self._connection.send(advice)

    @contextmanager
    def _analysing(self, file: int, ask: Ask | None = None) -> Iterator[None]:
        self._engaged[file] = ask
        try:
            yield
        finally:
            self._engaged.pop(file, None)

    def _readable(self, seconds: float | None = 0) -> list[Connection]:
        return select.select([self._connection, *self._helpers.connections], [], [], seconds)[0]

    def _has_messages(self) -> bool:
        """Tells whether any wait for the file that is being analysed.

        Other files are served first.
        """
        self._interject()
        return bool(self._postponed)

    def _receive(self, seconds: float | None = 0) -> None:
        self._heartbeat.beat()
        postponed, self._postponed = self._postponed, []
        for message in postponed:
            self._take(message)
        while readable := self._readable(seconds):
            seconds = 0
            self._helpers.collect(readable)
            if self._connection in readable:
                try:
                    message = self._connection.recv()
                except (EOFError, OSError):
                    sys.exit(0)
                self._take(message)
        if seconds == _IDLE_SECONDS:
            self._helpers.dismiss_idle()

    def _take(self, message: ToWorker) -> None:
        if isinstance(message, Cancel):
            self._cancel(message.request)
        elif message.file in self._engaged:
            self._postponed.append(message)
            if isinstance(message, Edit | Close):
                self._drop_asks(message.file)
        else:
            self._apply(message)

    def _apply(self, message: Open | Edit | Scroll | Close | Ask) -> None:
        match message:
            case Open():
                self._forget(message.file)
                self._heartbeat.beat(message.file)
                self._files[message.file] = Adviser(message, self._heartbeat, self._has_messages)
                # After a change of settings, they are still asked and run again.
                self._asks |= {ask.request: ask for ask in self._helpers.dismiss(message.file)}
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

    def _cancel(self, request: int) -> None:
        self._asks.pop(request, None)
        self._helpers.cancel(request)
        self._postponed = [
            message
            for message in self._postponed
            if not (isinstance(message, Ask) and message.request == request)
        ]

    def _forget(self, file: int) -> None:
        if adviser := self._files.pop(file, None):
            adviser.close()

    def _bring_forward(self, file: int) -> Adviser:
        adviser = self._files[file] = self._files.pop(file)
        return adviser

    def _drop_asks(self, file: int) -> None:
        self._asks = {number: ask for number, ask in self._asks.items() if ask.file != file}
        self._helpers.dismiss(file)

    def _next_ask(self) -> Ask | None:
        """Returns a hover, or else any question that can start now. Hints wait for `_step`."""
        free = [ask for ask in self._asks.values() if ask.file not in self._engaged]
        hovers = [ask for ask in free if isinstance(ask.question, HoverAt)]
        if hovers or not self._helpers.has_room:
            return next(iter(hovers), None)
        return next((ask for ask in free if not isinstance(ask.question, HintsIn)), None)

    def _attend(self) -> None:
        while ask := self._next_ask():
            self._start(ask)
            self._receive()

    def _start(self, ask: Ask) -> None:
        adviser, question = self._files[ask.file], ask.question
        with self._analysing(ask.file):
            adviser.catch_up()
            is_own = is_quick(adviser.document, question)
        if ask.request not in self._asks:  # It was cancelled meanwhile.
            return
        if isinstance(question, ActionsIn) and not question.only:
            adviser.look_at(question.span.start)  # Editors ask so wherever the cursor rests.
        if is_own:
            self._answer(ask)
        else:
            self._helpers.start(adviser, self._asks.pop(ask.request))

    def _interject(self) -> None:
        """Runs between two steps of an analysis."""
        if not self._engaged or time.monotonic() < self._next_look:
            return
        if self._readable():
            activity = self._heartbeat.read()
            self._receive()
            self._attend()
            self._heartbeat.beat(activity.file, activity.nest, activity.request)
        self._next_look = time.monotonic() + _LOOK_SECONDS
        *_, ask = self._engaged.values()
        if ask and ask.request not in self._asks:
            raise _Abandoned

    def _between_nests(self, ask: Ask, adviser: Adviser, nest: int) -> None:
        """Hints may cover a whole file, so they give way to that file's other requests too."""
        if isinstance(ask.question, HintsIn):
            del self._engaged[ask.file]
            self._receive()
            self._attend()
            if ask.request not in self._asks or self._files[ask.file] is not adviser:
                raise _Abandoned
            self._engaged[ask.file] = ask
        self._heartbeat.beat(ask.file, nest, ask.request)

    def _answer(self, ask: Ask) -> None:
        adviser = self._files[ask.file]
        with self._analysing(ask.file):
            adviser.catch_up()
        self._heartbeat.beat(ask.file, request=ask.request)
        checkpoint = partial(self._between_nests, ask, adviser)
        with suppress(_Abandoned), self._analysing(ask.file, ask):
            reply = reply_to(ask, partial(quick_answer, adviser, ask.question, checkpoint))
            self._asks.pop(ask.request, None)
            self._connection.send(reply)
