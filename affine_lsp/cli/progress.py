"""Draws the one progress bar of a command, on standard error.

A thread draws it, so that it appears, and its clock runs, even while the work reports nothing.
A program that shows a bar of its own sets `AFFINE_LSP_PROGRESS`, and gets a line for each percent.
"""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

_QUIET_SECONDS, _REDRAW_SECONDS = 0.7, 0.2
_ERASE_LINE = "\r\x1b[K"
_FORMAT = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
_WIDTH = 72

_drawing = threading.RLock()
# A fork in the middle of drawing would inherit locks that nobody releases.
os.register_at_fork(
    before=_drawing.acquire, after_in_parent=_drawing.release, after_in_child=_drawing.release
)


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


@contextmanager
def bar_erased() -> Iterator[None]:
    """Keeps the bar off the terminal while the block writes to it."""
    with _drawing:
        if is_terminal(sys.stderr):
            print(_ERASE_LINE, end="", file=sys.stderr, flush=True)
        yield


class ProgressBar:
    """It shows during a `with` block, only on a terminal, and only once that has taken a while."""

    def __init__(self, verb: str) -> None:
        self._verb = verb
        self._fraction = 0.0
        self._has_ended = threading.Event()

    def advance(self, fraction: float) -> None:
        earlier, self._fraction = self._fraction, max(self._fraction, min(fraction, 1))
        percent = int(100 * self._fraction)
        if percent > int(100 * earlier) and os.environ.get("AFFINE_LSP_PROGRESS"):
            with bar_erased():
                print(f"progress: {percent}%", file=sys.stderr, flush=True)

    def count(self, done: int, total: int) -> None:
        self.advance(done / max(total, 1))

    def __enter__(self) -> "ProgressBar":
        if is_terminal(sys.stderr):
            threading.Thread(target=self._draw, args=(time.monotonic(),), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        with bar_erased():
            self._has_ended.set()

    def _draw(self, start: float) -> None:
        pause = _QUIET_SECONDS
        while not self._has_ended.wait(pause):
            pause = _REDRAW_SECONDS
            with _drawing:
                if not self._has_ended.is_set():
                    line = self._line(time.monotonic() - start)
                    print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def _line(self, seconds: float) -> str:
        from tqdm import tqdm

        columns = os.get_terminal_size(sys.stderr.fileno()).columns or _WIDTH
        return tqdm.format_meter(
            self._fraction,
            1,
            seconds,
            ncols=min(columns - 1, _WIDTH),
            prefix=self._verb,
            ascii=not sys.stderr.encoding.lower().startswith("utf"),
            bar_format=_FORMAT,
        )
