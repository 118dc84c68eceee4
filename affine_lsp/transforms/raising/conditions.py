"""Reads the condition of an `scf.if` as constraints that must all hold, like an integer set's."""

from affine_lsp.ir.affine import Expr
from affine_lsp.ir.constants import scalar_of
from affine_lsp.ir.memory.conditions import Constraint
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import IntegerComparison, Op, Value
from affine_lsp.ir.types import INDEX_BITS
from affine_lsp.transforms.raising.arithmetic import (
    Arithmetic,
    NotAffine,
    integer_bits,
    is_countable,
    origin_of,
    require_moderate,
)

_MAX_DEPTH = 8
_TWO_CASES = "holds in separate cases, while an `affine.if` has only one"


def _unequal(arithmetic: Arithmetic, op: Op, difference: Expr) -> list[Constraint]:
    """Reads `a != b` as one inequality, which needs to know which of the two is the greater."""
    for signed in (difference, -difference):
        if arithmetic.ranges.is_nonnegative(signed, op):
            return [(signed - 1, False)]
    raise NotAffine(op.results[0], _TWO_CASES)


def _below_unsigned(
    arithmetic: Arithmetic, op: Op, predicate: str, outcome: bool
) -> list[Constraint]:
    """Reads the usual check of a subscript, in which a negative number counts as too large."""
    operands = op.uses if (predicate in ("ult", "ule")) == outcome else op.uses[::-1]
    small, large = map(arithmetic.read, operands)
    if not arithmetic.ranges.is_nonnegative(large, op):
        raise NotAffine(
            op.results[0], f"takes `{operands[1].value}`, which may be negative, as unsigned"
        )
    is_strict = (predicate in ("ult", "ugt")) == outcome
    return [(small, False), (large - small - int(is_strict), False)]


def _comparison(arithmetic: Arithmetic, op: Op, predicate: str, outcome: bool) -> list[Constraint]:
    if not is_countable(op.uses[0].type):
        raise NotAffine(op.results[0], "compares values that no index can hold")
    if predicate in ("eq", "ne"):
        left, right = map(arithmetic.read, op.uses)
        if (predicate == "eq") == outcome:
            return [(left - right, True)]
        return _unequal(arithmetic, op, left - right)
    test = arithmetic.inequality(op.results[0])
    if test is None:
        return _below_unsigned(arithmetic, op, predicate, outcome)
    return [(test if outcome else -test - 1, False)]


def _require_safe_difference(arithmetic: Arithmetic, op: Op, difference: Expr) -> None:
    """Raises `NotAffine` if the subtraction in an `affine.if` could overflow.

    The op only compares its operands, and an `i64` may be any number.
    """
    require_moderate(difference, op.results[0])
    is_wide = integer_bits(op.uses[0].type) == INDEX_BITS
    if is_wide and not arithmetic.ranges.fits(difference, INDEX_BITS, op):
        raise NotAffine(op.results[0], "compares two `i64` whose difference may overflow")


def _negated_operand(op: Op) -> Value | None:
    """Returns `%x` of `arith.xori %x, %true`."""
    if op.name != "arith.xori":
        return None
    for operand, other in (op.uses, op.uses[::-1]):
        element = scalar_of(other.value.op) if other.value.op else None
        if element and element.bits:
            return operand.value
    return None


def constraints_of(
    arithmetic: Arithmetic, condition: Value, outcome: bool, depth: int = 0
) -> list[Constraint]:
    """Returns what holds exactly when the condition has this outcome. Raises `NotAffine`."""
    op = condition.op
    if op is None or not op.is_modelled or depth > _MAX_DEPTH:
        raise NotAffine(condition, "is no comparison of indices")
    if isinstance(op.data, IntegerComparison):
        constraints = _comparison(arithmetic, op, op.data.predicate, outcome)
        for expr, _ in constraints:
            _require_safe_difference(arithmetic, op, expr)
        return constraints
    if operand := _negated_operand(op):
        return constraints_of(arithmetic, operand, not outcome, depth + 1)
    if not has_trait(op, Trait.AND) and not has_trait(op, Trait.OR):
        raise NotAffine(condition, origin_of(condition))
    parts = [constraints_of(arithmetic, use.value, outcome, depth + 1) for use in op.uses]
    if has_trait(op, Trait.AND) != outcome:
        raise NotAffine(condition, _TWO_CASES)
    return parts[0] + parts[1]
