"""Lets a command clean up when it is asked to end."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def cleaning_up_on_signals() -> Iterator[None]:
    """Makes every request to end act as Ctrl-C does, so that files and processes are removed."""
    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)
    heeded = [each for each in numbers if signal.getsignal(each) is not signal.SIG_IGN]
    earlier = {each: signal.signal(each, signal.default_int_handler) for each in heeded}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
