"""Turns reports on work into a fraction that only grows."""

from collections.abc import Callable
from itertools import count

from affine_lsp.syntax.spans import Span

_PASSES_FOR_HALF = 10  # A fix or an optimization usually takes 15 to 45 passes.
_STEPS_PER_CHARACTER = 0.02
_LEAST_STEPS_FOR_HALF = 2_000
_STEPS_PER_REPORT = 100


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


def over_steps(function: Span, progress: Callable[[int], None]) -> Callable[[], None]:
    """Follows a proof about a function, and reports an offset in it. Call the result at each step.

    Nobody knows how many steps that will take, so the offset nears the end and never reaches it.
    """
    steps, length = count(1), function.end - function.start
    steps_for_half = max(length * _STEPS_PER_CHARACTER, _LEAST_STEPS_FOR_HALF)

    def step() -> None:
        if (taken := next(steps)) % _STEPS_PER_REPORT == 0:
            progress(function.start + int(length * taken / (taken + steps_for_half)))

    return step
