"""Writes index values as affine expressions of the values that they are computed from."""

from dataclasses import dataclass

from affine_lsp.ir.affine import Atom, Division, Expr, Product, constant, variable
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import RENAMING_VIEWS
from affine_lsp.ir.ops import Allocation, Computed, Op, Value, Window
from affine_lsp.ir.types import INDEX, MemRef

_MAX_TERMS = 48  # a longer expression stays behind its name
_ARITHMETIC = {"arith.addi": Expr.__add__, "arith.subi": Expr.__sub__, "arith.muli": Expr.__mul__}
_EXTREMES = ("affine.min", "affine.max")


@dataclass(frozen=True, slots=True)
class Extent:
    """A size that is known only at run time."""

    memref: Value
    axis: int

    @property
    def spelling(self) -> str:
        return f"dim({self.memref.spelling}, {self.axis})"


def is_affine(expr: Expr) -> bool:
    return not any(
        isinstance(atom, Product)
        or (isinstance(atom, Division) and not (atom.divisor and is_affine(atom.left)))
        for atom in expr.terms
    )


def _weight(expr: Expr) -> int:
    return sum(1 + _weight(a.left) if isinstance(a, Division) else 1 for a in expr.terms)


def _definition(value: Value) -> Expr | None:
    """One step of `composed`."""
    op = value.op
    if op is None or op.is_broken:
        return None
    if op.name == "memref.dim":
        return _dimension(op)
    if isinstance(op.data, Computed) and op.name not in _EXTREMES:
        return next(iter(op.data.exprs[value.number :]), None)
    if op.name in _ARITHMETIC and value.type == INDEX:
        return _ARITHMETIC[op.name](op.uses[0].value.expr, op.uses[1].value.expr)
    return None


def _dimension(op: Op) -> Expr | None:
    axis = op.data.exprs[0] if isinstance(op.data, Computed) else None
    if axis is None and (source := op.uses[-1].value.op) and source.name == "arith.constant":
        axis = source.data.exprs[0] if isinstance(source.data, Computed) else None
    kind = op.uses[0].value.type
    if axis is None or not isinstance(kind, MemRef) or not 0 <= axis.const < len(kind.shape or ()):
        return None
    return _extent(op.uses[0].value, axis.const)


def _extent(memref: Value, axis: int) -> Expr:
    while True:
        kind, op = memref.type, memref.op
        shape = (kind.shape or ()) if isinstance(kind, MemRef) else ()
        if axis < len(shape) and (size := shape[axis]) is not None:
            return constant(size)
        data = op.data if op else None
        if isinstance(data, Allocation) and shape.count(None) == len(data.sizes) > 0:
            return data.sizes[shape[:axis].count(None)].value.expr
        if isinstance(data, Window) and axis < len(data.sizes) == len(shape):
            return data.sizes[axis]
        if not (op and op.name in RENAMING_VIEWS and op.uses and is_earlier(op.uses[0].value, op)):
            return variable(Extent(memref, axis))
        memref = op.uses[0].value


def is_earlier(value: Value, op: Op) -> bool:
    """Following only such operands ends, even in a file whose definitions go round in a circle."""
    return value.span.start < op.start


def _operands(value: Value, definition: Expr) -> list[Value]:
    start = value.span.start
    return [a for a in definition.variables() if isinstance(a, Value) and a.span.start < start]


@memoized
def _composed(value: Value) -> Expr:
    definition = _definition(value)
    if definition is None:
        return value.expr
    known: dict[Atom, Expr] = {v: _composed(v) for v in _operands(value, definition) if not v.block}
    expr = definition.substitute(known.get)
    return expr if is_affine(expr) and _weight(expr) <= _MAX_TERMS else value.expr


def _expand(atom: Atom) -> Expr | None:
    if not isinstance(atom, Value) or atom.block:
        return None
    # Operands first, so that a long chain of definitions does not recurse.
    pending, missing = [atom], set[Value]()
    while pending:
        value = pending.pop()
        if value not in missing and not value.block and not value.memo.knows(_composed, value):
            missing.add(value)
            if definition := _definition(value):
                pending += _operands(value, definition)
    for value in sorted(missing, key=lambda value: value.span.start):
        _composed(value)
    return _composed(atom)


def compose(expr: Expr) -> Expr:
    if all(isinstance(atom, Value) and atom.block for atom in expr.terms):
        return expr
    return expr.substitute(_expand)


def integer_of(value: Value) -> int | None:
    """The value, if it is an integer constant."""
    return compose(value.expr).as_constant


def extent_of(memref: Value, axis: int) -> Expr:
    return compose(_extent(memref, axis))


def compose_bound(exprs: tuple[Expr, ...], extreme: str) -> tuple[Expr, ...]:
    """Sees through an `affine.min` as an upper bound, or an `affine.max` as a lower one."""
    bounds: list[Expr] = []
    for expr in map(compose, exprs):
        value = expr.as_variable
        op = value.op if isinstance(value, Value) else None
        if op and op.name == extreme and isinstance(op.data, Computed) and op.data.exprs:
            bounds += map(compose, op.data.exprs)
        else:
            bounds.append(expr)
    return tuple(bounds)
