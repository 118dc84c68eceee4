"""Tells when an arm of an `scf.if` or an `scf.index_switch` runs, where that is affine."""

from collections.abc import Mapping

from affine_lsp.ir.affine import Atom, Expr, Interval, constant
from affine_lsp.ir.memory.compose import compose, integer_of
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Block, IntegerComparison, Op, Switch, Value
from affine_lsp.ir.types import INDEX, Scalar

Constraint = tuple[Expr, bool]  # The expression is `>= 0`, or `== 0` where the flag is set.
Cases = tuple[tuple[Constraint, ...], ...]  # It holds if all the constraints of some case do.
_Ranges = Mapping[Atom, Interval]

_MAX_CASES = 8
_MAX_DEPTH = 4
_OPPOSITES = {"eq": "ne", "ne": "eq", "lt": "ge", "ge": "lt", "gt": "le", "le": "gt"}


def both(first: Cases, second: Cases) -> Cases:
    return tuple(a + b for a in first for b in second)


def _number(value: Value, ranges: _Ranges) -> Expr | None:
    """Reads an index, a constant, or the cast of an index that fits into its integer."""
    kind, op = value.type, value.op
    if kind == INDEX:
        return compose(value.expr)
    if not isinstance(kind, Scalar) or (kind.bits or 0) < 2:
        return None
    if (number := integer_of(value)) is not None:
        return constant(number)
    if op is None or not has_trait(op, Trait.CASTS_INDEX):
        return None
    index, limit = compose(op.uses[0].value.expr), 2 ** ((kind.bits or 0) - 1)
    ends = index.interval(ranges)
    return index if ends and -limit <= ends[0] and ends[1] < limit else None


def _related(relation: str, difference: Expr) -> Cases:
    below, above = ((-difference - 1, False),), ((difference - 1, False),)
    return {
        "eq": (((difference, True),),),
        "ne": (below, above),
        "lt": (below,),
        "gt": (above,),
        "le": (((-difference, False),),),
        "ge": (((difference, False),),),
    }[relation]


def _comparison(op: Op, predicate: str, outcome: bool, ranges: _Ranges) -> Cases | None:
    left, right = (_number(use.value, ranges) for use in op.uses)
    if left is None or right is None or predicate[-2:] not in _OPPOSITES:
        return None
    ends = (left.interval(ranges), right.interval(ranges))
    if predicate.startswith("u") and not all(each and each[0] >= 0 for each in ends):
        return None  # A negative number would count as a large one.
    relation = predicate[-2:]
    return _related(relation if outcome else _OPPOSITES[relation], left - right)


def _cases_of(condition: Value, outcome: bool, ranges: _Ranges, depth: int = 0) -> Cases | None:
    op = condition.op
    if op is None or not op.is_modelled or len(op.uses) != 2 or depth > _MAX_DEPTH:
        return None
    if isinstance(op.data, IntegerComparison):
        return _comparison(op, op.data.predicate, outcome, ranges)
    if not has_trait(op, Trait.AND) and not has_trait(op, Trait.OR):
        return None
    first, second = (_cases_of(use.value, outcome, ranges, depth + 1) for use in op.uses)
    if first is None or second is None:
        return None
    cases = both(first, second) if has_trait(op, Trait.AND) == outcome else first + second
    return cases if len(cases) <= _MAX_CASES else None


def _switch_cases(selector: Expr, labels: tuple[int | None, ...], own: int | None) -> Cases:
    if own is not None:
        return _related("eq", selector - own)
    numbers = sorted(label for label in labels if label is not None)
    after = [((),), *(_related("gt", selector - number) for number in numbers)]
    before = [*(_related("lt", selector - number) for number in numbers), ((),)]
    neighbours = zip([None, *numbers], [*numbers, None])
    return tuple(
        both(low, high)[0]
        for low, high, (last, following) in zip(after, before, neighbours)
        if last is None or following != last + 1
    )


def arm_cases(op: Op, arm: Block, ranges: _Ranges) -> Cases | None:
    """Returns when an arm of a conditional runs, or None if its condition is not understood."""
    if len(op.uses) != 1:
        return None
    value, position = op.uses[0].value, op.regions.index(arm.region)
    if not isinstance(op.data, Switch):
        return None if value.type == INDEX else _cases_of(value, position == 0, ranges)
    labels = op.data.cases
    if len(labels) != len(op.regions) or len(labels) > _MAX_CASES:
        return None
    return _switch_cases(compose(value.expr), labels, labels[position])
