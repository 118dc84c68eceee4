"""Works out the affine constraints that a loop or a conditional puts on the ops inside it.

This is the one place that does so. The domains of a file's blocks and those of a scop both come
from here, each in its own variables, so that no two analyses disagree about when an op runs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

from affine_lsp.ir.affine import Atom, Expr, Interval, constant, divide
from affine_lsp.ir.memory.compose import compose
from affine_lsp.ir.memory.conditions import Cases, Constraint, arm_cases
from affine_lsp.ir.op_table import RUNS_ONCE
from affine_lsp.ir.ops import Condition, Op

ALWAYS: Cases = ((),)
# Gives an expression in the variables of a model, or None if it is not affine in them.
Translation = Callable[[Expr], Expr | None]


class Bounds(Protocol):
    """A loop goes from the greatest of `lower`, by `step`, to below the least of `upper`."""

    @property
    def lower(self) -> Sequence[Expr]: ...
    @property
    def upper(self) -> Sequence[Expr]: ...
    @property
    def step(self) -> Expr: ...


class LoopControl(NamedTuple):
    """Holds what is known of the values that a loop gives its variable."""

    lower: tuple[Expr, ...]  # Only the bounds that are affine are listed.
    upper: tuple[Expr, ...]
    cases: Cases
    is_exact: bool  # Otherwise the loop may skip some values that `cases` allow.


class BranchControl(NamedTuple):
    """Holds what is known of when each arm of a conditional runs."""

    arms: tuple[Cases, ...]  # An `affine.if` has two, even if it has no `else`.
    is_exact: bool  # Otherwise an arm may be skipped although its cases hold.


def range_cases(counter: Expr, lower: Sequence[Expr], upper: Sequence[Expr], step: int) -> Cases:
    """Returns the constraints on a counter that goes through a range with a positive step."""
    bounds = [(counter - each, False) for each in lower]
    bounds += [(each - counter - 1, False) for each in upper]
    if step == 1 or not lower:
        return (tuple(bounds),)
    cases = []
    for start in lower:  # The steps are counted from whichever lower bound is the greatest.
        is_greatest = [(start - other, False) for other in lower if other is not start]
        is_on_step = (divide("mod", counter - start, constant(step)), True)
        cases.append((*bounds, *is_greatest, is_on_step))
    return tuple(cases)


# Equal loops of scops get one object, which is hashed once and compared at once.
shared_range_cases = lru_cache(maxsize=256)(range_cases)


def negation(constraints: Sequence[Constraint]) -> Cases:
    """Returns the cases in which one of the constraints fails."""
    too_low = [((-expr - 1, False),) for expr, _ in constraints]
    too_high = [((expr - 1, False),) for expr, is_equality in constraints if is_equality]
    return (*too_low, *too_high)


def counter_interval(
    lower: Iterable[Expr], upper: Iterable[Expr], ranges: Mapping[Atom, Interval]
) -> Interval | None:
    """Returns constants that bound a loop's counter on every run, if `ranges` give any."""
    starts = [ends[0] for bound in lower if (ends := bound.interval(ranges))]
    stops = [ends[1] for bound in upper if (ends := bound.interval(ranges))]
    if not starts or not stops:
        return None
    first = max(starts)
    return first, max(min(stops) - 1, first)


def loop_control(
    counter: Expr,
    loop: Bounds,
    translate: Translation,
    cases_of: Callable[[Expr, tuple[Expr, ...], tuple[Expr, ...], int], Cases] = range_cases,
) -> LoopControl:
    """Returns the constraints of a loop whose bounds are composed."""
    lower = tuple(filter(None, map(translate, loop.lower)))
    upper = tuple(filter(None, map(translate, loop.upper)))
    step = loop.step.as_constant or 0
    if step <= 0 or len(lower) < len(loop.lower):
        return LoopControl(lower, upper, cases_of(counter, lower, upper, 1), False)
    cases = cases_of(counter, lower, upper, step)
    return LoopControl(lower, upper, cases, len(upper) == len(loop.upper))


def branch_control(
    op: Op, ranges: Mapping[Atom, Interval], translate: Translation
) -> BranchControl:
    """Returns the constraints of a conditional, or of an op that runs its region once."""
    if op.name in RUNS_ONCE:
        return BranchControl((ALWAYS,), True)
    if isinstance(op.data, Condition):
        return _affine_if_control(op.data, translate)
    arms = []
    for block in op.blocks():
        cases = arm_cases(op, block, ranges)
        known = tuple(_translated(case, translate) for case in cases or ())
        # Either all arms are known or none is, so that together they cover every iteration.
        if cases is None or list(map(len, known)) != list(map(len, cases)):
            return BranchControl((ALWAYS,) * len(op.regions), False)
        arms.append(known)
    return BranchControl(tuple(arms), True)


def _affine_if_control(condition: Condition, translate: Translation) -> BranchControl:
    composed = ((compose(expr), is_equality) for expr, is_equality in condition.constraints)
    known = _translated(composed, translate)
    if len(known) < len(condition.constraints):
        return BranchControl(((known,), ALWAYS), False)
    return BranchControl(((known,), negation(known)), True)


def _translated(case: Iterable[Constraint], translate: Translation) -> tuple[Constraint, ...]:
    """Leaves out the constraints that are not affine."""
    pairs = ((translate(expr), is_equality) for expr, is_equality in case)
    return tuple((expr, is_equality) for expr, is_equality in pairs if expr is not None)


def most_trips(
    lower: Sequence[Expr], upper: Sequence[Expr], step: int, ranges: Mapping[Atom, Interval]
) -> int | None:
    """Returns a bound on the iterations of any run of a loop, or None if `ranges` give none."""
    spans = ((high - low).interval(ranges) for high in upper for low in lower)
    longest = min((ends[1] for ends in spans if ends), default=None)
    return None if longest is None else max(-(-longest // step), 0)


def trip_count(loop: Bounds) -> int | None:
    """Returns the number of a loop's iterations, if it is the same on every run."""
    step = loop.step.as_constant or 0
    if step <= 0 or any(high.terms != low.terms for high in loop.upper for low in loop.lower):
        return None
    return most_trips(loop.lower, loop.upper, step, {})


def has_constant_bounds(lower: Sequence[Expr], upper: Sequence[Expr]) -> bool:
    """Tells whether each side of a loop's range is a single constant."""
    return len(lower) == len(upper) == 1 and not lower[0].terms and not upper[0].terms
