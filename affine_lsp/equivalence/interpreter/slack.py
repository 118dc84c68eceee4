"""Bounds how far a float may be from what another library, or another order of a sum, would give.

Most numbers have no slack. It starts at a library call or at an op with `fastmath` flags, and each
later op passes it on.
"""

import math
from collections.abc import Sequence
from itertools import product

from affine_lsp.equivalence.interpreter.arithmetic import Function, Operation, Poison, Unspecified
from affine_lsp.equivalence.interpreter.numbers import FLOATS
from affine_lsp.equivalence.interpreter.values import Number

_LOOSE_ROUNDINGS = 16  # A loose op is allowed so many units of its last digit.
_LEAST_SLACK = 5e-324  # Any slack at all makes the two zeros alike.
_SUMS = ("arith.addf", "arith.subf")
_DIVISIONS = ("arith.divf", "arith.remf")


def own_slack(operation: Operation, numbers: Sequence[Number], result: Number) -> float:
    """Returns what a loose op or a library call adds by itself."""
    if not isinstance(result, float):
        return 0.0
    epsilon = FLOATS[operation.type.name].epsilon
    if operation.name == "math.fma":
        return _LOOSE_ROUNDINGS * epsilon * (abs(result) + abs(numbers[2])) + _LEAST_SLACK
    if operation.is_library_call:  # A polynomial in its place is trusted with half of the digits.
        return math.sqrt(epsilon) * max(abs(result), 1.0)
    if operation.name == "arith.extf":  # The `truncf` before it may be dropped with it.
        epsilon = FLOATS[operation.operand_type.name].epsilon
    size = sum(map(abs, numbers)) if operation.name in _SUMS else abs(result)
    return _LOOSE_ROUNDINGS * epsilon * size + _LEAST_SLACK


def inherited_slack(
    operation: Operation, function: Function, numbers: Sequence[Number], slacks: Sequence[float]
) -> float:
    """Tries the op at the ends of each operand's range. Raises `Unspecified` without a bound."""
    if operation.name == "arith.bitcast":
        raise Unspecified
    if operation.name in _DIVISIONS and slacks[1] >= abs(numbers[1]):
        raise Unspecified
    if operation.name == "arith.cmpf" and abs(numbers[0] - numbers[1]) <= sum(slacks):
        raise Unspecified
    ends = [(n - slack, n + slack) if slack else (n,) for n, slack in zip(numbers, slacks)]
    try:
        result = function(*numbers)
        distances = [abs(function(*corner) - result) for corner in product(*ends)]
    except (Poison, OverflowError):
        raise Unspecified from None
    if not all(map(math.isfinite, distances)):
        raise Unspecified
    if not isinstance(result, float):
        if any(distances):
            raise Unspecified
        return 0.0
    return max(distances) + FLOATS[operation.type.name].epsilon * abs(result) + _LEAST_SLACK
