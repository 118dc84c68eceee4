"""A helper is a fork of the worker that does work of unbounded length.

isl cannot be interrupted, but a process can be killed. A fork starts with all that the worker has
worked out, and the worker goes on answering hovers meanwhile.
"""

import multiprocessing
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from affine_lsp.polyhedral.budget import between_steps
from affine_lsp.runtime import die_with
from affine_lsp.server.process import WHOLE_FILE_FACTOR, crash_of, patience_for


class HelperLost(Exception):
    """The message says how it ended, such as "crashed with status 1"."""


class Helper:
    def __init__(self, work: Callable[["Helper"], None], characters: int) -> None:
        """Runs `work` in the fork, where `connection` leads back to the worker."""
        self._patience = WHOLE_FILE_FACTOR * patience_for(characters)
        self.connection, far_end = multiprocessing.Pipe()
        self._process = multiprocessing.get_context("fork").Process(
            target=self._run, args=(work, far_end, os.getpid()), daemon=True
        )
        self._process.start()
        far_end.close()

    def _run(self, work: Callable[["Helper"], None], far_end: Connection, worker: int) -> None:
        die_with(worker)
        between_steps(None)
        self.connection.close()
        self.connection = far_end
        with suppress(EOFError, ConnectionError):
            work(self)

    def renew_patience(self) -> None:
        """The fork calls it after each step. A step that takes too much processor time ends it."""
        signal.setitimer(signal.ITIMER_PROF, self._patience)

    def receive(self) -> object:
        try:
            return self.connection.recv()
        except (EOFError, OSError):
            self._process.join()
            status = self._process.exitcode or 0
            if status == -signal.SIGPROF:
                raise HelperLost(f"took more than {self._patience:.0f} s") from None
            raise HelperLost(crash_of(status)) from None

    def stop(self) -> None:
        self._process.kill()
        self.connection.close()
