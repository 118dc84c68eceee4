"""Relates two memrefs that hold the same elements in the same row-major order.

A reshape by `?` sizes has no affine subscripts in general: cell `k` of a flat `n` by `m` matrix
is `[k floordiv m, k mod m]`. But it may have them in a relative, such as the memref that its own
source was reshaped from, or an earlier reshape to the same sizes.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

from affine_lsp.ir.affine import Atom, Expr, constant, divide, variable
from affine_lsp.ir.memory.compose import extent_of, is_affine, is_earlier, is_in_sight, shape_of
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op, Reassociation, Value
from affine_lsp.ir.types import MemRef

_MAX_RELATIVES = 32
_MAX_RANK = 12
# A product of sizes, as its constant factor and how often each of the others occurs in it.
_Monomial = tuple[int, Counter[Atom]]


def linearized(memref: Value, axes: Sequence[int]) -> Expr:
    """Returns the row-major position within some axes, over the positions of their subscripts."""
    index = constant(0)
    for axis in axes:
        index = index * extent_of(memref, axis) + variable(axis)
    return index


def delinearized(index: Expr, memref: Value, axes: Sequence[int]) -> list[Expr]:
    """Returns the subscripts along some axes that have this row-major position within them."""
    digits = []
    for axis in reversed(axes[1:]):
        extent = extent_of(memref, axis)
        digits.append(divide("mod", index, extent))
        index = divide("floordiv", index, extent)
    return [index, *reversed(digits)]


def _cell_count(memref: Value, axes: Sequence[int]) -> _Monomial:
    factor, others = 1, Counter[Atom]()
    for size in (extent_of(memref, axis) for axis in axes):
        if not size.terms:
            factor *= size.const
        elif len(size.terms) == 1 and not size.const:
            ((atom, times),) = size.terms.items()
            factor *= times
            others[atom] += 1
        else:
            others[size] += 1
    return factor, others


def _last_group(view: Value, own: list[int], other: Value, theirs: list[int]) -> tuple[int, int]:
    """Returns how many of the last axes of each, at the least, are known to hold as many cells."""
    counts = sorted(product(range(1, len(own)), range(1, len(theirs))), key=sum)
    matches = (
        (mine, others)
        for mine, others in counts
        if _cell_count(view, own[-mine:]) == _cell_count(other, theirs[-others:])
    )
    return next(matches, (len(own), len(theirs)))


def _long_axes(memref: Value) -> list[int]:
    shape = shape_of(memref)
    return [axis for axis, size in enumerate(shape) if size != 1] or list(range(len(shape)))[-1:]


def cells_in(other: Value, view: Value) -> tuple[Expr, ...] | None:
    """Returns the subscripts in `other` of the view's elements, or None if they are not affine."""
    rank = len(shape_of(other))
    if max(rank, len(shape_of(view))) > _MAX_RANK:
        return None
    cells, own, theirs = [constant(0)] * rank, _long_axes(view), _long_axes(other)
    while own and theirs:
        mine, others = _last_group(view, own, other, theirs)
        digits = delinearized(linearized(view, own[-mine:]), other, theirs[-others:])
        for axis, digit in zip(theirs[-others:], digits):
            cells[axis] = digit
        del own[-mine:], theirs[-others:]
    return tuple(cells) if all(map(is_affine, cells)) else None


def _keeps_order(op: Op) -> bool:
    is_reshape = isinstance(op.data, Reassociation) or has_trait(op, Trait.RESHAPES)
    return (is_reshape or has_trait(op, Trait.RENAMING_VIEW)) and len(op.results) == 1


def _relatives(view: Op) -> Iterator[Value]:
    """Yields what the view was reshaped from, nearest first, and then earlier reshapes of those."""
    sources, op = list[Value](), view
    while _keeps_order(op) and op.uses and is_earlier(op.uses[0].value, op):
        sources.append(source := op.uses[0].value)
        yield source
        if source.op is None or len(sources) > _MAX_RELATIVES:
            break
        op = source.op
    for source in sources:
        for use in source.uses:
            if use is use.op.uses[0] and is_in_sight(use.op, view) and _keeps_order(use.op):
                yield use.op.results[0]


def affine_relative(view: Value) -> tuple[Value, tuple[Expr, ...]] | None:
    """Finds an earlier memref in which a reshape has affine subscripts, and returns both."""
    for other in _relatives(view.op) if view.op else ():
        is_ranked = isinstance(other.type, MemRef) and other.type.shape is not None
        if is_ranked and (cells := cells_in(other, view)) is not None:
            return other, cells
    return None
