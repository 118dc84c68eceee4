"""Bounds isl's work on one question."""

from collections.abc import Iterator
from contextlib import contextmanager

import islpy as isl

MAX_OPERATIONS = 400_000
_context = isl.DEFAULT_CONTEXT


class OutOfBudget(Exception):
    """The question was given up; the message says which limit it met."""


def _is_exhausted() -> bool:
    try:
        isl.Val.zero(_context)
    except isl.Error:
        return True
    return False


@contextmanager
def budget(operations: int | None = None) -> Iterator[None]:
    """isl can run out silently, so whatever the block computed counts only if it ends normally.

    A block inside another shares the outer one's budget.
    """
    outer = _context.get_max_operations()
    if not outer:
        _context.reset_operations()
        _context.set_max_operations(operations or MAX_OPERATIONS)
    message = f"isl's budget of {_context.get_max_operations():,} operations ran out"
    try:
        yield
    except Exception:
        if _is_exhausted():
            raise OutOfBudget(message) from None
        raise
    else:
        if _is_exhausted():
            raise OutOfBudget(message)
    finally:
        _context.set_max_operations(outer)
