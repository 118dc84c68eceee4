"""Recognizes a store that folds one more term into an integer, where the order makes no difference.

Wrapping sums and products, minima, maxima and the bitwise ops give the same bits in any order.
"""

from affine_lsp.ir.op_table import Effect, effect_of
from affine_lsp.ir.ops import IntegerComparison, Op, Value

_OPERATORS = {
    f"arith.{name}": name for name in "addi muli andi ori xori maxsi minsi maxui minui".split()
}
# What `select(a PREDICATE b, a, b)` computes, by the first two letters of the predicate.
_SELECTED = {"sg": "maxsi", "sl": "minsi", "ug": "maxui", "ul": "minui"}
_OPPOSITE = {"maxsi": "minsi", "minsi": "maxsi", "maxui": "minui", "minui": "maxui"}


def _selection(select: Op) -> tuple[str, list[Value]] | None:
    """Reads a comparison and a select, which is how C front ends write a minimum or a maximum."""
    condition, *choices = (use.value for use in select.uses)
    test = condition.op
    if test is None or not isinstance(test.data, IntegerComparison) or len(condition.uses) != 1:
        return None
    compared, operator = [use.value for use in test.uses], _SELECTED.get(test.data.predicate[:2])
    if operator is None or choices not in (compared, compared[::-1]):
        return None
    is_direct = choices == compared
    return operator if is_direct else _OPPOSITE[operator], [v for v in choices if len(v.uses) == 2]


def _combination(op: Op) -> tuple[str, list[Value]] | None:
    """Returns the op's operator, and those operands that may be the total and have no other use."""
    if not op.is_modelled or op.flags or not op.uses:  # With `nsw`, another order may give poison.
        return None
    if op.name == "arith.select":
        return _selection(op)
    if op.name == "arith.subi":
        operator, uses = "addi", op.uses[:1]
    elif op.name in _OPERATORS:
        operator, uses = _OPERATORS[op.name], op.uses
    else:
        return None
    return operator, [use.value for use in uses if len(use.value.uses) == 1]


def accumulated_loads(store: Op) -> list[tuple[Op, str]]:
    """Returns each load whose value goes nowhere but into the store, with the one operator between.

    It is an accumulation if such a load reads the cell that the store writes. The operator comes
    with its type, as in `addi i32`, since two views of the same bytes may add them differently.
    """
    if not store.uses:
        return []
    stored = store.uses[0].value
    last = _combination(stored.op) if stored.op and stored.op.block is store.block else None
    if last is None or len(stored.uses) != 1 or stored.type is None:
        return []
    operator, pending, loads = last[0], list(last[1]), []
    while pending:
        op = pending.pop().op
        if op is None or op.block is not store.block:
            continue
        if effect_of(op) is Effect.LOAD:
            loads.append((op, f"{operator} {stored.type.text}"))
        elif (inner := _combination(op)) and inner[0] == operator:
            pending += inner[1]
    return loads
