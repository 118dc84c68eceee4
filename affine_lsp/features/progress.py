"""Turns reports on work into a fraction that only grows."""

from collections.abc import Callable

_PASSES_FOR_HALF = 10  # A fix or an optimization usually takes 15 to 45 passes.


def over_passes(advance: Callable[[float], None]) -> Callable[[int, int], None]:
    """Follows work that goes through a file until nothing changes.

    Nobody knows how many passes that will take, so the fraction nears 1 and never reaches it.
    """
    passes = position = 0.0

    def progress(done: int, total: int) -> None:
        nonlocal passes, position
        reached = done / max(total, 1)
        passes += max(reached - position, 0)
        position = reached
        advance(passes / (passes + _PASSES_FOR_HALF))

    return progress
