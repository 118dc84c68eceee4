"""What the loops and conditions around an op say about its subscripts."""

from collections.abc import Iterable

from affine_lsp.ir.affine import Atom, Expr, Interval, variable
from affine_lsp.ir.ops import Computed, Condition, Loop, LoopDim, Op, Value
from affine_lsp.normalization.bindings import folded

_MAX_DEPTH = 12


def composed(expr: Expr, depth: int = 0) -> Expr:
    """Through `affine.apply`, constants, and additions and multiplications of indices."""

    def definition(atom: Atom) -> Expr | None:
        op = atom.op if isinstance(atom, Value) and depth < _MAX_DEPTH else None
        if op is None or op.is_broken:
            return None
        if op.name in ("affine.apply", "arith.constant") and isinstance(op.data, Computed):
            return composed(op.data.exprs[0], depth + 1)
        if op.name in ("arith.addi", "arith.muli"):
            left, right = (composed(use.value.expr, depth + 1) for use in op.uses)
            if op.name == "arith.addi":
                return left + right
            return None if left.terms and right.terms else left * right
        return None

    return expr.substitute(definition)


def _counters(op: Op) -> Iterable[LoopDim]:
    return (dim for loop in op.ancestors() if isinstance(loop.data, Loop) for dim in loop.data.dims)


def facts_at(op: Op) -> list[Expr]:
    """Expressions that are `>= 0` whenever the op runs."""
    facts: list[Expr] = []
    for dim in _counters(op):
        counter, step = dim.variable.expr, composed(dim.step).as_constant
        if step is None or step <= 0:
            continue
        facts += [counter - composed(lower) for lower in dim.lower]
        facts += [composed(upper) - counter - 1 for upper in dim.upper]
        if step > 1 and len(dim.lower) == 1:
            gap = counter - composed(dim.lower[0]) - variable((dim.variable, "trip")) * step
            facts += [gap, -gap]
    inner = op
    for outer in op.ancestors():
        if isinstance(outer.data, Condition) and inner.block.region is outer.regions[0]:
            for expr, is_equality in outer.data.constraints:
                facts += [composed(expr), -composed(expr)][: 1 + is_equality]
        inner = outer
    return facts


def constant_ranges(op: Op) -> dict[Atom, Interval]:
    ranges: dict[Atom, Interval] = {}
    for dim in _counters(op):
        lower, upper, step = (folded(e).as_constant for e in (dim.lower[0], dim.upper[0], dim.step))
        if lower is not None and upper is not None and step and step > 0 and lower < upper:
            ranges[dim.variable] = (lower, upper - 1)
    return ranges
