"""Results on standard output; complaints and progress on standard error."""

import logging
import os
import re
import sys
import time
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TextIO

import click

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_ERASE_LINE = "\r\x1b[K"
_QUIET_SECONDS, _REDRAW_SECONDS = 0.7, 0.1


class CannotRun(Exception):
    """The message is the one line that the user sees; the exit status is 2."""


def printable(text: str) -> str:
    """One line that cannot move the cursor or change the terminal's state."""
    return _UNPRINTABLE.sub("\ufffd", text)


def _is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def has_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or _is_terminal(stream)


def _erase_progress() -> None:
    if _is_terminal(sys.stderr):
        click.echo(_ERASE_LINE, nl=False, err=True)


def output(text: str) -> None:
    """As bytes, so that neither the locale nor the platform changes the user's text."""
    _erase_progress()
    click.echo(text.encode(errors="surrogateescape"), nl=False)


def discard_output() -> None:
    """Keeps the flush at exit from failing a second time."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def note(message: str, label: str = "", colour: str = "yellow") -> None:
    _erase_progress()
    prefix = click.style(f"{label}: ", fg=colour, bold=True) if label else ""
    click.echo(prefix + printable(message), err=True, color=has_colour(sys.stderr))


def complain(message: str) -> None:
    note(message, "error", "red")


def internal_error(error: BaseException, heading: str = "internal error") -> str:
    if os.environ.get("AFFINE_LSP_TRACEBACK"):
        traceback.print_exception(error)
    summary = f"{type(error).__name__}: {error}".partition("\n")[0][:200]
    return f"{heading} ({summary}); AFFINE_LSP_TRACEBACK=1 shows where"


class _FailureLog(logging.Handler):
    """Words each different failure of an analysis as one line."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.lines: dict[str, None] = {}

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        message = record.getMessage()
        self.lines[internal_error(error, message) if error else message] = None


@contextmanager
def failure_log() -> Iterator[Collection[str]]:
    logger, log = logging.getLogger("affine_lsp"), _FailureLog()
    logger.addHandler(log)
    try:
        yield log.lines
    finally:
        logger.removeHandler(log)


class ProgressLine:
    """Appears only on a terminal, and only once the work has taken a while."""

    def __init__(self, verb: str) -> None:
        self._verb = verb
        self._is_wanted = _is_terminal(sys.stderr)
        self._next_drawing = time.monotonic() + _QUIET_SECONDS
        self._done, self._pass = 0, 1

    def show(self, done: int, total: int, unit: str = "") -> None:
        self._pass += done < self._done // 2  # `fix` goes through a file several times
        self._done = done
        if self._is_wanted and time.monotonic() >= self._next_drawing:
            self._next_drawing = time.monotonic() + _REDRAW_SECONDS
            amount = f"{done} of {total} {unit}" if unit else f"{100 * done // max(total, 1)}%"
            again = f", pass {self._pass}" * (self._pass > 1)
            click.echo(f"{_ERASE_LINE}{self._verb}{again}: {amount}", nl=False, err=True)

    def erase(self) -> None:
        _erase_progress()
