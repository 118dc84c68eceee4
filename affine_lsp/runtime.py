"""Sets up the interpreter in the processes of the command line and the server."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_PR_SET_PDEATHSIG = 1


def tune_interpreter(young_objects: int) -> None:
    """The IR is millions of long-lived objects, which the default collector scans too often.

    More `young_objects` between collections cost less in all, but make each pause longer.
    """
    gc.set_threshold(young_objects, 10, 10)
    sys.setrecursionlimit(10_000)


@contextmanager
def frozen_heap() -> Iterator[None]:
    """Keeps the collector from scanning the objects that exist now, such as those of modules."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


def die_with(parent: int) -> None:
    """Leaves Ctrl-C to the parent, and on Linux ends with it even in the middle of an isl call."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    if os.getppid() != parent:
        os._exit(1)
