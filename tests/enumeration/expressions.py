"""Affine expressions that can be evaluated, bounded and printed."""

import operator
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

_OPERATIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "floordiv": operator.floordiv,
    "ceildiv": lambda left, right: -(-left // right),
    "mod": operator.mod,
}


@dataclass(frozen=True)
class Binary:
    """Except in a sum or a difference, `right` is a constant; a divisor is positive."""

    left: "Expression"
    operation: str
    right: "Expression"


# A string is an SSA name.
Expression = int | str | Binary
Interval = tuple[int, int]


def evaluate(expression: Expression, values: Mapping[str, int]) -> int:
    match expression:
        case Binary(left, operation, right):
            return _OPERATIONS[operation](evaluate(left, values), evaluate(right, values))
        case str():
            return values[expression]
    return expression


def interval(expression: Expression, ranges: Mapping[str, Interval]) -> Interval:
    """Bounds that hold, though they may not be tight."""
    match expression:
        case Binary(_, "mod", int(divisor)):
            return 0, divisor - 1
        case Binary(left, operation, right):
            corners = [
                _OPERATIONS[operation](one, other)
                for one in interval(left, ranges)
                for other in interval(right, ranges)
            ]
            return min(corners), max(corners)
        case str():
            return ranges[expression]
    return expression, expression


def plus(expression: Expression, amount: int) -> Expression:
    if isinstance(expression, int):
        return expression + amount
    return Binary(expression, "+" if amount > 0 else "-", abs(amount)) if amount else expression


def names_in(expression: Expression) -> list[str]:
    if isinstance(expression, Binary):
        return names_in(expression.left) + names_in(expression.right)
    return [expression] if isinstance(expression, str) else []


def spell(expression: Expression, renamed: Mapping[str, str] | None = None) -> str:
    """Uses only the parentheses that MLIR's precedence needs."""
    if not isinstance(expression, Binary):
        return (renamed or {}).get(expression, str(expression))
    left, right = spell(expression.left, renamed), spell(expression.right, renamed)
    if _is_sum(expression.left) and not _is_sum(expression):
        left = f"({left})"
    if _is_sum(expression.right):
        right = f"({right})"
    return f"{left} {expression.operation} {right}"


def _is_sum(expression: Expression) -> bool:
    return isinstance(expression, Binary) and expression.operation in ("+", "-")


def _applied(kind: str, arrow: str, results: list[tuple[Expression, str]]) -> str:
    operands = dict.fromkeys(name for result, _ in results for name in names_in(result))
    dims = {name: f"d{position}" for position, name in enumerate(operands)}
    body = ", ".join(spell(result, dims) + suffix for result, suffix in results)
    return f"{kind}<({', '.join(dims.values())}) {arrow} ({body})>({', '.join(operands)})"


def applied_map(results: Iterable[Expression]) -> str:
    return _applied("affine_map", "->", [(result, "") for result in results])


def applied_set(constraints: Iterable[tuple[Expression, str]]) -> str:
    """A constraint is an expression and how it compares with zero: "==" or ">="."""
    return _applied("affine_set", ":", [(left, f" {relation} 0") for left, relation in constraints])
