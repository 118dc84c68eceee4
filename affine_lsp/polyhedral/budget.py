"""Bounds the work that one question may take.

Work is counted in isl's operations and never read off a clock, so that every run and every machine
gives up at the same place. A cached result must cost the same whether or not it was at hand:
`cached` and `Shared` see to that.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache, wraps
from itertools import pairwise
from typing import Generic, ParamSpec, TypeVar, cast

import islpy as isl

from affine_lsp.ir.affine import Division, Expr

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

ISL_FAILED = "isl failed on the relations of these loops"  # It does so within its budget too.
MAX_ODD_BITS = 48
# isl cannot be interrupted, and its operations slow down as a problem grows. So each step has a
# limit too, far below that of the question.
MAX_OPERATIONS = 25_000
MAX_SHALLOW = 5  # A nest of more loops counts as deep.
_STEP_CHARGE = 256  # It pays for the Python around a step, and for a step too short to be measured.
_LEAST_MEASURED = 512
_context = isl.DEFAULT_CONTEXT


@dataclass(frozen=True, slots=True)
class Question:
    """Sets the work that one question of some kind may take."""

    operations: int
    step_scale: int = 1  # One step may take this many times `MAX_OPERATIONS`.

    def at_depth(self, loops: int) -> "Question":
        """Allows longer steps in a deep nest, such as a tiled one, where each takes far more."""
        return Question(self.operations, 8 * self.step_scale) if loops > MAX_SHALLOW else self


ANALYSIS = Question(2_000_000)  # It is about one access, one dependence or one loop.
HOVER = Question(5_000_000)
PROOF = Question(5_000_000)  # It covers the search for a change, with its check.
# For isl's scheduler and AST builder, all the work is one step.
GENERATION = Question(5_000_000, step_scale=20)


@dataclass(slots=True)
class Spending:
    """Counts what one question has spent, for as long as its `with` block runs."""

    question: Question
    step_limit: int
    spent: int = 0

    def __enter__(self) -> "Spending":
        spend(0)
        _accounts.append(self)
        _start_step()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        try:
            if kind is None or issubclass(kind, Exception):  # Running out can look like any error.
                _end_step(self)
        finally:
            _accounts.pop()
            _start_step()


_accounts: list[Spending] = []  # The account of the innermost block is last.
_interjection: Callable[[], None] | None = None
_watchers: list[Callable[[], None]] = []


class OutOfBudget(Exception):
    """The question was given up; the message says which limit it met."""


def _odd_bits(expr: Expr) -> int:
    """Counts the bits of the coefficients that are no multiple of the next smaller one."""
    factors = sorted({abs(factor) for factor in expr.terms.values()})
    own = sum(large.bit_length() for small, large in pairwise(factors) if large % small)
    return own + sum(_odd_bits(atom.left) for atom in expr.terms if isinstance(atom, Division))


def check_coefficients(expr: Expr) -> None:
    """Raises `OutOfBudget` for an expression that has many large, unrelated coefficients.

    isl counts operations and not digits, and on such numbers one operation can take seconds.
    """
    if _odd_bits(expr) > MAX_ODD_BITS:
        limit = f"the limit of {MAX_ODD_BITS} bits"
        raise OutOfBudget(f"the unrelated coefficients of an expression are past {limit}")


def _has_taken(operations: int) -> bool:
    """Tells whether the current step has taken at least so many operations.

    isl does not tell its count, but refuses to allocate once that has reached the limit.
    """
    _context.set_max_operations(operations)
    try:
        isl.Val.zero(_context)
    except isl.Error:
        return True
    return False


def _start_step() -> None:
    _context.reset_operations()
    _context.set_max_operations(_accounts[-1].step_limit if _accounts else 0)


def _end_step(account: Spending) -> None:
    """Charges the step, rounded down to a power of two."""
    limit, taken, probe = account.step_limit, 0, _LEAST_MEASURED
    while _has_taken(probe if probe < limit else limit):
        if probe >= limit:
            raise OutOfBudget(f"isl's budget of {limit:,} operations a step ran out") from None
        taken, probe = probe, probe * 2
    account.spent += taken


def spend(operations: int) -> None:
    """Ends a step, and charges the question for work that isl did not count."""
    if _accounts:
        account = _accounts[-1]
        _end_step(account)
        account.spent += operations
        if account.spent > (limit := account.question.operations):
            raise OutOfBudget(f"its budget of {limit:,} operations ran out")
        _start_step()
    if _interjection:
        _interject(_interjection)


def between_steps(interjection: Callable[[], None] | None) -> None:
    """Has a function called after every step. What it computes is charged to no open question."""
    global _interjection
    _interjection = interjection


def _interject(interjection: Callable[[], None]) -> None:
    waiting = _accounts.copy()
    _accounts.clear()
    _start_step()
    try:
        interjection()
    finally:
        _accounts.extend(waiting)
        _start_step()


def next_step() -> None:
    """Ends one step of a question. What isl computed before it can then be trusted."""
    spend(_STEP_CHARGE)
    for watcher in _watchers:
        watcher()


@contextmanager
def watching_steps(watcher: Callable[[], None]) -> Iterator[None]:
    """Has a function called at each `next_step` of the block, as a measure of its progress."""
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.pop()


def budget(question: Question = ANALYSIS) -> Spending:
    """Opens the account of a question, for a `with` block.

    isl can run out silently, so whatever the block computed counts only if it ends normally.

    A block inside another has an account of its own, since its answer may be remembered and must
    not depend on who asked first.
    """
    return Spending(question, MAX_OPERATIONS * question.step_scale)


def cached(size: int) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Caches a small isl object, which then costs its asker nothing even on a miss."""

    def decorate(build: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @lru_cache(maxsize=size)
        def remembered(*arguments: Hashable) -> Result:
            with budget():
                return cast(Callable[..., Result], build)(*arguments)

        @wraps(build)
        def lookup(*arguments: Hashable) -> Result:
            spend(0)
            return remembered(*arguments)

        return cast(Callable[Arguments, Result], lookup)

    return decorate


class Shared(Generic[Result]):
    """Computes a result once, and charges it in full to every question that uses it."""

    __slots__ = ("_known",)

    def __init__(self) -> None:
        self._known: tuple[Result, int] | None = None

    def get(self, compute: Callable[[], Result], question: Question = ANALYSIS) -> Result:
        if self._known is None:
            with budget(question) as account:
                result = compute()
            self._known = result, account.spent
        spend(self._known[1])
        return self._known[0]
