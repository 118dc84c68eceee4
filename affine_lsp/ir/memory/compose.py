"""Writes index values as affine expressions of the values that they are computed from."""

from dataclasses import dataclass
from math import prod

from affine_lsp.ir.affine import Atom, Division, Expr, Product, constant, divide, variable
from affine_lsp.ir.constants import folded
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.op_table import INDEX_ARITHMETIC, Effect, Trait, effect_of, has_trait
from affine_lsp.ir.ops import (
    Allocation,
    Computed,
    Indexing,
    IntegerConstant,
    Op,
    Permutation,
    Reassociation,
    StridedView,
    Use,
    Value,
)
from affine_lsp.ir.types import BOOLEAN, INDEX, INDEX_BITS, MemRef, Scalar, Shape

MAX_INDEX: int = 2 ** (INDEX_BITS - 1) - 1
_MAX_TERMS = 48  # A longer expression stays behind its name.
# No buffer needs larger numbers in a subscript. A hash does, and counts on wrapping around.
_MAX_FACTOR = 2**40
_MAX_ADDEND = 2**62
_SIGNED_DIVISION = "arith.divsi"


@dataclass(frozen=True, slots=True)
class Extent:
    """Describes a size that is known only at run time."""

    memref: Value
    axis: int

    @property
    def spelling(self) -> str:
        return f"dim({self.memref.spelling}, {self.axis})"


def is_affine(expr: Expr) -> bool:
    """Tells whether isl can take the expression, and its numbers are too small to wrap."""
    if abs(expr.const) > (_MAX_ADDEND if expr.terms else MAX_INDEX + (expr.const < 0)):
        return False
    for atom, factor in expr.terms.items():
        if isinstance(atom, Product) or abs(factor) > _MAX_FACTOR:
            return False
        if isinstance(atom, Division) and not (atom.divisor and is_affine(atom.left)):
            return False
    return True


def _weight(expr: Expr) -> int:
    return sum(1 + _weight(a.left) if isinstance(a, Division) else 1 for a in expr.terms)


def _is_extreme(op: Op) -> bool:
    return has_trait(op, Trait.MINIMUM) or has_trait(op, Trait.MAXIMUM)


def _definition(value: Value) -> Expr | None:
    """Returns the value as an expression in its own operands, which is one step of `compose`."""
    op = value.op
    if op is None or not op.is_modelled:
        return None
    if has_trait(op, Trait.SIZE_OF_AXIS):
        return _dimension(op)
    if isinstance(op.data, Computed) and not _is_extreme(op):
        return next(iter(op.data.exprs[value.number :]), None)
    if value.type != INDEX:
        return None
    if has_trait(op, Trait.CASTS_INDEX):
        return _as_index(op.uses[0].value, op)
    if op.name in INDEX_ARITHMETIC:
        return INDEX_ARITHMETIC[op.name](op.uses[0].value.expr, op.uses[1].value.expr)
    if op.name == _SIGNED_DIVISION:  # It holds only where nothing remains, as `_composed` checks.
        return divide("floordiv", op.uses[0].value.expr, op.uses[1].value.expr)
    return None


def _uncast(integer: Value) -> Expr | None:
    """Returns the index that an integer is known to equal: a constant, or one that was cast."""
    op, kind = integer.op, integer.type
    if op and isinstance(op.data, IntegerConstant):
        return None if kind == BOOLEAN else constant(op.data.value)
    is_whole = isinstance(kind, Scalar) and kind.bits == INDEX_BITS
    if op and is_whole and has_trait(op, Trait.CASTS_INDEX):
        return op.uses[0].value.expr
    return None


def _first_cast(integer: Value, user: Op) -> Expr | None:
    """Returns the first cast of the integer that is in sight, so that all are one parameter."""
    for other in (use.op for use in integer.uses):
        if is_in_sight(other, user) and has_trait(other, Trait.CASTS_INDEX) and other.results:
            return other.results[0].expr
    return None


def _as_index(value: Value, user: Op) -> Expr | None:
    if value.type == INDEX:
        return value.expr
    return _uncast(value) or _first_cast(value, user)


def _dimension(op: Op) -> Expr | None:
    axis = op.data.exprs[0] if isinstance(op.data, Computed) else None
    if axis is None and (source := op.uses[-1].value.op) and has_trait(source, Trait.CONSTANT):
        axis = source.data.exprs[0] if isinstance(source.data, Computed) else None
    if axis is None or not 0 <= axis.const < len(shape_of(op.uses[0].value)):
        return None
    return _extent(op.uses[0].value, axis.const)


def shape_of(memref: Value) -> Shape:
    """Returns the memref's shape, which is empty also where its rank is not known."""
    kind = memref.type
    return (kind.shape or ()) if isinstance(kind, MemRef) else ()


def kept_axes(window: StridedView, shape: Shape) -> list[int] | None:
    """Returns which of its source's axes a subview of this shape keeps, if that is certain."""
    sizes = [size.as_constant for size in window.sizes]
    if len(sizes) == len(shape):
        return list(range(len(sizes)))
    # Between axes of size 1 the choice makes no difference: the subscript is 0.
    kept: list[int] = []
    for axis, size in enumerate(sizes):
        if len(kept) < len(shape) and shape[len(kept)] == size:
            kept.append(axis)
        elif size != 1:
            return None
    return kept if len(kept) == len(shape) else None


def _gives_sizes(use: Use) -> bool:
    return has_trait(use.op, Trait.RESHAPES) and use is not use.op.uses[0]


def _stored_size(reshape: Op, axis: int) -> Expr | None:
    """Returns a size from a `memref.reshape`'s list of them, if one store alone can have set it."""
    sizes, stores = reshape.uses[-1].value, []
    if sizes.op is None or effect_of(sizes.op) is not Effect.ALLOCATE:
        return None
    for use in sizes.uses:
        op, effect = use.op, effect_of(use.op)
        if effect is Effect.STORE and isinstance(op.data, Indexing) and use is op.uses[1]:
            cell = [folded(expr).as_constant for expr in op.data.references[0].exprs]
            if has_trait(op, Trait.MOVES_VECTOR) or None in cell:
                return None
            stores += [op] if cell == [axis] else []
        elif effect not in (Effect.LOAD, Effect.FREE) and not _gives_sizes(use):
            return None
    if len(stores) != 1 or not is_in_sight(stores[0], reshape):
        return None
    return _as_index(stores[0].uses[0].value, reshape)


def _stated_size(op: Op, shape: Shape, axis: int) -> Expr | None:
    """Returns the size of a `?` axis of the op's result, where an operand gives it."""
    data, dynamic = op.data, shape[:axis].count(None)
    if isinstance(data, Allocation) and shape.count(None) == len(data.sizes):
        return data.sizes[dynamic].value.expr
    if has_trait(op, Trait.AT_BYTE_OFFSET) and len(op.uses) == 2 + shape.count(None):
        return op.uses[2 + dynamic].value.expr
    if isinstance(data, StridedView) and (kept := kept_axes(data, shape)):
        return data.sizes[kept[axis]]
    if has_trait(op, Trait.RESHAPES) and op.uses:
        return _stored_size(op, axis)
    if isinstance(data, Reassociation) and len(data.output_shape) == len(shape):
        return data.output_shape[axis]
    return None


def _source_axis(op: Op, shape: Shape, axis: int) -> tuple[int, int] | None:
    """Returns the axis of a view's operand whose size this one has, and how many times."""
    data, source = op.data, shape_of(op.uses[0].value)
    if has_trait(op, Trait.RENAMING_VIEW):
        return axis, 1
    if isinstance(data, Permutation) and axis < len(data.axes):
        return data.axes[axis], 1
    if isinstance(data, Reassociation) and len(data.groups) == len(shape) > axis:
        sizes = {k: source[k] for k in data.groups[axis] if k < len(source)}
        dynamic = [k for k, size in sizes.items() if size is None]
        if len(dynamic) == 1:
            return dynamic[0], prod(size for size in sizes.values() if size is not None)
    return None


def _same_product(op: Op, axis: int) -> tuple[Value, int] | None:
    """For an axis that collapses several `?` sizes, finds an earlier one of the same size.

    That is the axis that was expanded into them, or the axis of an earlier collapse of them.
    """
    data, source = op.data, op.uses[0].value
    if not isinstance(data, Reassociation) or not axis < len(data.groups) < len(shape_of(source)):
        return None
    reshapes = [(use.op, use.op.results) for use in source.uses if use.op.name == op.name]
    if (expansion := source.op) and expansion.name != op.name:
        earlier = [use.value for use in expansion.uses[:1] if is_earlier(use.value, expansion)]
        reshapes.insert(0, (expansion, earlier))
    for other, memrefs in reshapes:
        groups = other.data.groups if isinstance(other.data, Reassociation) else ()
        if memrefs and data.groups[axis] in groups and is_in_sight(other, op):
            return memrefs[0], groups.index(data.groups[axis])
    return None


def _extent(memref: Value, axis: int) -> Expr:
    factor = 1
    while True:
        shape, op = shape_of(memref), memref.op
        if axis < len(shape) and (size := shape[axis]) is not None:
            return constant(size * factor)
        if op and axis < len(shape) and (stated := _stated_size(op, shape, axis)):
            return stated * factor
        if op is None or not op.uses or not is_earlier(op.uses[0].value, op):
            break
        if step := _source_axis(op, shape, axis):
            memref, axis, factor = op.uses[0].value, step[0], factor * step[1]
        elif same := _same_product(op, axis):
            memref, axis = same
        else:
            break
    return variable(Extent(memref, axis)) * factor


def is_in_sight(earlier: Op, later: Op) -> bool:
    """Tells whether the first op has run, and its results can be used, wherever the second runs."""
    return earlier.end <= later.start and later.ancestor_in(earlier.block) is not None


def is_earlier(value: Value, op: Op) -> bool:
    """Tells whether the value is defined above the op.

    Following only such operands comes to an end, even in a file whose definitions go round in a
    circle.
    """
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
    if value.op and value.op.name == _SIGNED_DIVISION:
        dividend, divisor = (use.value.expr.substitute(known.get) for use in value.op.uses)
        if divisor.terms or expr * divisor.const != dividend:
            return value.expr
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
    """Expands each value in the expression into the values that it is computed from."""
    for atom in expr.terms:
        if not isinstance(atom, Value) or not atom.block:
            return expr.substitute(_expand)
    return expr


def integer_of(value: Value) -> int | None:
    """Returns the value, if it is an integer constant."""
    data = value.op.data if value.op else None
    return data.value if isinstance(data, IntegerConstant) else compose(value.expr).as_constant


def extent_of(memref: Value, axis: int) -> Expr:
    """Returns the size of a memref's axis, as a composed expression."""
    return compose(_extent(memref, axis))


def compose_bound(exprs: tuple[Expr, ...], extreme: Trait) -> tuple[Expr, ...]:
    """Sees through an `affine.min` as an upper bound, or an `affine.max` as a lower one."""
    bounds: list[Expr] = []
    for expr in map(compose, exprs):
        value = expr.as_variable
        op = value.op if isinstance(value, Value) else None
        if op and has_trait(op, extreme) and isinstance(op.data, Computed) and op.data.exprs:
            bounds += map(compose, op.data.exprs)
        else:
            bounds.append(expr)
    return tuple(bounds)
