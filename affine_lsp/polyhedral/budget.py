"""Bounds isl's work on one question."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise

import islpy as isl

from affine_lsp.ir.affine import Division, Expr

MAX_ODD_BITS = 48
# One operation takes from under a microsecond to a millisecond, and isl cannot be interrupted. So
# operations bound each step, and time bounds the number of steps.
MAX_OPERATIONS = 25_000
SECONDS, LONG_SECONDS = 1.0, 3.0
_context = isl.DEFAULT_CONTEXT
# A step may also read a whole function or collect garbage, which is not the question's fault.
_MAX_CHARGE = 0.25


@dataclass(slots=True)
class _Account:
    seconds: float
    spent: float
    last_step: float


_accounts: list[_Account] = []  # of the outermost block


class OutOfBudget(Exception):
    """The question was given up; the message says which limit it met."""


def _odd_bits(expr: Expr) -> int:
    """Of coefficients that are not multiples of the next smaller, as those of an index are."""
    factors = sorted({abs(factor) for factor in expr.terms.values()})
    own = sum(large.bit_length() for small, large in pairwise(factors) if large % small)
    return own + sum(_odd_bits(atom.left) for atom in expr.terms if isinstance(atom, Division))


def check_coefficients(expr: Expr) -> None:
    """isl counts operations, not digits; on many large unrelated numbers each can take seconds."""
    if _odd_bits(expr) > MAX_ODD_BITS:
        limit = f"the limit of {MAX_ODD_BITS} bits"
        raise OutOfBudget(f"the unrelated coefficients of an expression are past {limit}")


def _is_exhausted() -> bool:
    try:
        isl.Val.zero(_context)
    except isl.Error:
        return True
    return False


def _check_operations() -> None:
    if _is_exhausted():
        raise OutOfBudget(f"isl's budget of {MAX_OPERATIONS:,} operations a step ran out") from None


def next_step() -> None:
    """Call it between the steps of a question that may have many."""
    if _accounts:
        _check_operations()
        account, now = _accounts[0], time.process_time()
        account.spent += min(now - account.last_step, _MAX_CHARGE)
        account.last_step = now
        if account.spent > account.seconds:
            raise OutOfBudget(f"its budget of {account.seconds:g} s of processor time ran out")
        _context.reset_operations()


@contextmanager
def budget(seconds: float = SECONDS) -> Iterator[None]:
    """isl can run out silently, so whatever the block computed counts only if it ends normally.

    A block inside another is a step of the outer one.
    """
    next_step()
    is_outermost = not _accounts
    if is_outermost:
        _accounts.append(_Account(seconds, 0, time.process_time()))
        _context.reset_operations()
        _context.set_max_operations(MAX_OPERATIONS)
    try:
        yield
    except Exception:
        _check_operations()
        raise
    else:
        _check_operations()
    finally:
        if is_outermost:
            _accounts.clear()
            _context.set_max_operations(0)
