"""Sees a minimum or a maximum in a `select` between the operands of its own comparison."""

from affine_lsp.equivalence.model.arithmetic import are_same
from affine_lsp.equivalence.model.terms import SELECT, Apply, Constant, Operation, Term


def _name_of(comparison: Operation, is_maximum: bool, other: Term) -> str | None:
    predicate, extreme = comparison.attributes[0], "max" if is_maximum else "min"
    if comparison.name == "arith.cmpi":
        return f"arith.{extreme}{predicate[0]}i" if predicate[1:] in ("lt", "le") else None
    if predicate != "ult" or comparison.flags or not isinstance(other, Constant):
        return None
    # Unlike `maximumf`, a comparison cannot tell the two zeros apart. So one of them is left out.
    is_losing_zero = are_same(other.value, -0.0 if is_maximum else 0.0)
    return None if is_losing_zero else f"arith.{extreme}imumf"


def as_extreme(term: Term) -> Term:
    """Returns the minimum or the maximum that the term is, or else the term itself."""
    if not isinstance(term, Apply) or term.operation.name != SELECT:
        return term
    condition, chosen, other = term.operands
    if not isinstance(condition, Apply) or condition.operation.operand_type is None:
        return term
    is_maximum = condition.operands == (other, chosen)
    is_comparison = condition.operation.name in ("arith.cmpi", "arith.cmpf")
    if not is_comparison or not (is_maximum or condition.operands == (chosen, other)):
        return term
    if (name := _name_of(condition.operation, is_maximum, other)) is None:
        return term
    return Apply(Operation(name, condition.operation.operand_type), (chosen, other), term.op)
