"""Hands questions to helpers, and passes their answers on."""

import logging
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from multiprocessing.connection import Connection

from affine_lsp.server.messages import (
    ActionsIn,
    Answer,
    Ask,
    EditOf,
    FromWorker,
    PanelAt,
    StepsAt,
    TryStep,
    Unprompted,
    Working,
)
from affine_lsp.server.worker.adviser import Adviser
from affine_lsp.server.worker.answers import long_answer, reply_to
from affine_lsp.server.worker.helper import Helper, HelperLost

_MAX_BUSY = 4
# Questions on one topic share their analyses, so the helper that answered one is kept for the next.
_TOPICS: dict[type, str] = {
    ActionsIn: "actions",
    EditOf: "actions",
    PanelAt: "panel",
    StepsAt: "panel",
    TryStep: "panel",
}
_logger = logging.getLogger("affine_lsp")


def _answer_in_helper(adviser: Adviser, ask: Ask, helper: Helper) -> None:
    reached = -1

    def advance(fraction: float) -> None:
        nonlocal reached
        helper.renew_patience()
        if (percent := int(100 * fraction)) > reached:
            reached = percent
            helper.connection.send(Working(ask.request, percent))

    helper.renew_patience()
    helper.connection.send(reply_to(ask, partial(long_answer, adviser, ask.question, advance)))


def _serve(adviser: Adviser, helper: Helper) -> None:
    while True:
        _answer_in_helper(adviser, helper.connection.recv(), helper)


@dataclass(frozen=True)
class _Job:
    ask: Ask
    helper: Helper


class Delegation:
    def __init__(self, send: Callable[[FromWorker], None]) -> None:
        self._send = send
        self._busy: dict[int, _Job] = {}  # The keys are the requests.
        self._idle: dict[str, _Job] = {}  # The keys are the topics of their last questions.

    @property
    def connections(self) -> list[Connection]:
        """Gives the connections on which an answer is awaited."""
        return [job.helper.connection for job in self._busy.values()]

    @property
    def has_room(self) -> bool:
        return len(self._busy) < _MAX_BUSY

    @property
    def has_idle(self) -> bool:
        return bool(self._idle)

    def start(self, adviser: Adviser, ask: Ask) -> None:
        helper = self._idle_helper(ask)
        helper = helper or Helper(partial(_serve, adviser), len(adviser.document.text))
        self._busy[ask.request] = _Job(ask, helper)
        with suppress(ConnectionError):  # If it has died, `collect` says so.
            helper.connection.send(ask)

    def _idle_helper(self, ask: Ask) -> Helper | None:
        job = self._idle.pop(_TOPICS.get(type(ask.question), ""), None)
        if job and (job.ask.file != ask.file or job.helper.connection.poll()):
            job.helper.stop()  # It has another file, or has died.
            return None
        return job.helper if job else None

    def collect(self, readable: Collection[object]) -> None:
        for job in [job for job in self._busy.values() if job.helper.connection in readable]:
            request = job.ask.request
            try:
                message = job.helper.receive()
            except HelperLost as how:
                _logger.warning("the process for %s %s", job.ask.question, how)
                self.cancel(request)
                is_quiet = isinstance(job.ask.question, Unprompted)  # Editors show each refusal.
                message = Answer(request, refusal=None if is_quiet else f"the analysis {how}")
            assert isinstance(message, Answer | Working)
            self._send(message)
            if isinstance(message, Answer) and request in self._busy:
                self._retire(self._busy.pop(request))

    def _retire(self, job: _Job) -> None:
        topic = _TOPICS.get(type(job.ask.question))
        if topic and topic not in self._idle:
            self._idle[topic] = job
        else:
            job.helper.stop()

    def cancel(self, request: int) -> None:
        if job := self._busy.pop(request, None):
            job.helper.stop()

    def dismiss_idle(self, file: int | None = None) -> None:
        """Stops the idle helpers that have a copy of one file, or of any."""
        for topic, job in list(self._idle.items()):
            if file in (None, job.ask.file):
                self._idle.pop(topic).helper.stop()

    def dismiss(self, file: int) -> list[Ask]:
        """Stops all helpers whose copy of the file is out of date, and returns what they owed."""
        self.dismiss_idle(file)
        asks = [job.ask for job in self._busy.values() if job.ask.file == file]
        for ask in asks:
            self.cancel(ask.request)
        return asks
