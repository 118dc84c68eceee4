"""Results on standard output; complaints on standard error."""

import logging
import os
import re
import sys
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TextIO

import click

from affine_lsp.cli.progress import bar_erased, is_terminal

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class CannotRun(Exception):
    """The message is the one line that the user sees; the exit status is 2."""


class CannotPrint(OSError):
    """Standard output cannot take the results."""


def printable(text: str) -> str:
    """Returns one line that cannot move the cursor or change the terminal's state."""
    return _UNPRINTABLE.sub("\ufffd", text)


def has_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or is_terminal(stream)


def output(text: str) -> None:
    """Writes bytes, so that neither the locale nor the platform changes the user's text."""
    try:
        with bar_erased():
            click.echo(text.encode(errors="surrogateescape"), nl=False)
    except OSError as error:
        raise CannotPrint(*error.args) from None


def discard(stream: TextIO) -> None:
    """Keeps the flush at exit from failing a second time."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def note(message: str, label: str = "", colour: str = "yellow") -> None:
    prefix = click.style(f"{label}: ", fg=colour, bold=True) if label else ""
    with bar_erased():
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
