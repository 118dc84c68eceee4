"""Lowers `expand_shape`, `collapse_shape` and `reshape`, which keep the order of the elements."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from operator import mul

from affine_lsp.equivalence.lowering.layouts import Strides, dense_strides
from affine_lsp.equivalence.lowering.state import Lowering
from affine_lsp.equivalence.model.builder import fixed_sizes
from affine_lsp.equivalence.model.integers import expr_of
from affine_lsp.equivalence.model.piecewise import ALWAYS, at_least_zero, is_affine
from affine_lsp.equivalence.model.program import Misuse, View, axes
from affine_lsp.equivalence.model.terms import Apply, Builtin, Operation, indices, tuple_of
from affine_lsp.ir.affine import Atom, Expr, Interval, constant, divide, total
from affine_lsp.ir.memory.access import Lane
from affine_lsp.ir.ops import Op, Reassociation
from affine_lsp.ir.types import MemRef

Group = tuple[range, range]  # These axes of the source hold what those of the result do.
_ONE = constant(1)


def require_equal(state: Lowering, first: Expr, second: Expr, view: View, op: Op) -> None:
    difference = state.builder.affine(first - second) or first - second
    state.builder.require(Misuse.OTHER_SHAPE, (difference, -difference), op, view.buffer.name)


def ranges_in(sizes: Sequence[Expr]) -> dict[Atom, Interval]:
    """Bounds the subscripts of a view of these sizes."""
    known = ((axis, size) for axis, size in enumerate(sizes) if not size.terms and size.const > 0)
    return {Lane(axis): (0, size.const - 1) for axis, size in known}


def linearized(subscripts: Sequence[Expr], sizes: Sequence[Expr]) -> Expr:
    moving = zip(subscripts, dense_strides(sizes), sizes)
    return total(index * stride for index, stride, size in moving if size != _ONE)


def delinearized(index: Expr, sizes: Sequence[Expr], ranges: dict[Atom, Interval]) -> list[Expr]:
    """An index past the end gives a first subscript that is out of bounds."""
    first = next((axis for axis, size in enumerate(sizes) if size != _ONE), 0)
    digits = []
    for size in reversed(sizes[first + 1 :]):
        digits.append(divide("mod", index, size).simplified(ranges))
        index = divide("floordiv", index, size).simplified(ranges)
    return [*[constant(0)] * first, index, *reversed(digits)][: len(sizes)]


def _product(state: Lowering, sizes: Sequence[Expr]) -> Expr:
    product = reduce(mul, sizes, _ONE)
    return state.builder.affine(product) or product


def _matched_groups(state: Lowering, old: Sequence[Expr], new: Sequence[Expr]) -> list[Group]:
    """Cuts both shapes wherever the sizes so far have equal products."""
    ends = {_product(state, new[:count]): count for count in range(1, len(new))}
    groups, start = list[Group](), (0, 0)
    for count in range(1, len(old)):
        other = ends.get(_product(state, old[:count]), 0)
        if other > start[1]:
            groups.append((range(start[0], count), range(start[1], other)))
            start = count, other
    return [*groups, (range(start[0], len(old)), range(start[1], len(new)))]


def _stated_groups(data: Reassociation, old_rank: int, new_rank: int) -> list[Group] | None:
    if not data.groups:
        return [(range(old_rank), range(new_rank))] if 0 in (old_rank, new_rank) else None
    listed = [axis for group in data.groups for axis in group]
    if listed != list(range(max(old_rank, new_rank))) or not all(data.groups):
        return None
    pairs = [(range(k, k + 1), range(g[0], g[-1] + 1)) for k, g in enumerate(data.groups)]
    if len(pairs) != min(old_rank, new_rank):
        return None
    return pairs if old_rank <= new_rank else [(many, one) for one, many in pairs]


def _inferred_sizes(
    state: Lowering, kind: MemRef, parent: View, groups: Sequence[Group]
) -> list[Expr] | None:
    """Works them out for a collapse, or for an expansion that spells no `output_shape`."""
    sizes = [None if size is None else constant(size) for size in kind.shape or ()]
    for old, new in groups:
        whole = _product(state, [parent.sizes[axis] for axis in old])
        known = [size for axis in new if (size := sizes[axis])]
        if len(known) + 1 < len(new):
            return None
        for axis in new:
            sizes[axis] = sizes[axis] or divide("floordiv", whole, _product(state, known))
    return list(filter(None, sizes))


def _shape(
    state: Lowering, op: Op, parent: View, kind: MemRef
) -> tuple[list[Expr], list[Group]] | None:
    """Returns the sizes that the op gives, and how their axes correspond to the parent's."""
    data, rank = op.data, len(kind.shape or ())
    if op.name == "memref.reshape" and state.is_memref(op.uses[1].value):
        listed, sizes = state.view(op.uses[1].value, op), []
        for axis, stated in enumerate(kind.shape or ()):
            size = expr_of(state.memory.load(listed, [constant(axis)], op))
            size = state.builder.affine(size) or size
            sizes.append(size if stated is None else constant(stated))
            require_equal(state, size, sizes[-1], parent, op)
        return sizes, _matched_groups(state, parent.sizes, sizes)
    if not isinstance(data, Reassociation):
        return None
    if (groups := _stated_groups(data, len(parent.sizes), rank)) is None:
        return None
    if len(data.output_shape) == rank:
        return list(state.exprs(data.output_shape, op)), groups
    inferred = _inferred_sizes(state, kind, parent, groups)
    return None if inferred is None else (inferred, groups)


def _strides(
    state: Lowering, op: Op, parent: View, sizes: Sequence[Expr], groups: Sequence[Group]
) -> Strides:
    """Returns the strides, and requires that joined axes follow each other in memory."""
    strides: list[Expr | None] = []
    for old, new in groups:
        moving = [axis for axis in old if parent.sizes[axis] != _ONE] or list(old[-1:])
        for outer, inner in pairwise(moving):
            long, short = parent.strides[outer], parent.strides[inner]
            if long and short:
                # A single row is contiguous, however far away a second one would be.
                rows = state.builder.affine(parent.sizes[outer]) if outer == moving[0] else None
                with state.builder.where(at_least_zero(rows - 2) if rows else ALWAYS):
                    require_equal(state, long, short * parent.sizes[inner], parent, op)
            else:
                claim = f"its axes {outer} and {inner} to be contiguous"
                state.builder.precondition(claim, [state.memory.reference(parent)], op)
        least = parent.strides[moving[-1]] if moving else _ONE
        strides += [least and least * each for each in dense_strides([sizes[k] for k in new])]
    return tuple(strides)


def _as_buffer_of_its_own(state: Lowering, op: Op, parent: View, view: View) -> View:
    """Where the subscripts would not be affine, each cell is some function of the parent's."""
    builder, memory = state.builder, state.memory
    old = parent.buffer
    buffer = memory.add(builder.buffer(old.name, old.element, view.extents))
    buffer.base, buffer.has_own_cells = old.root, True
    buffer.identity = tuple_of((memory.reference(parent), *indices(view.sizes)), "reshaped")
    source = builder.contents(old, op)
    with builder.every_cell(fixed_sizes(buffer)) as cells:
        operands = (source, buffer.identity, *indices(cells))
        value = Apply(Operation(Builtin.LOOKUP, buffer.element, ("reshaped",)), operands, op)
        memory.overlaps.copied_in.add(builder.write(buffer, cells, value, op))
    # Its contents are carried back to the parent, so a store to it counts only under its guard.
    buffer.guard = old.guard
    return replace(view, buffer=buffer, cells=axes(len(view.extents)))


def reshaped(state: Lowering, op: Op, parent: View, kind: MemRef) -> View | None:
    if (shape := _shape(state, op, parent, kind)) is None:
        return None
    sizes, groups = shape
    state.builder.require(Misuse.OTHER_SHAPE, sizes, op, parent.buffer.name)
    own, subscripts = axes(len(sizes) + len(parent.lanes)), list[Expr]()
    for old, new in groups:
        olds, news = [parent.sizes[axis] for axis in old], [sizes[axis] for axis in new]
        require_equal(state, _product(state, olds), _product(state, news), parent, op)
        index = linearized([own[axis] for axis in new], news)
        subscripts += delinearized(index, olds, ranges_in(sizes))
    cells = parent.locate((*subscripts, *own[len(sizes) :]))
    strides = _strides(state, op, parent, sizes, groups)
    view = View(parent.buffer, cells, tuple(sizes), kind, strides, parent.offset)
    is_injective = parent.buffer.has_own_cells and parent.is_whole
    if state.approach.follows_digits:
        return view
    if is_injective and all(map(is_affine, sizes)) and not all(map(is_affine, cells)):
        state.builder.program.needs_digits = True
        return _as_buffer_of_its_own(state, op, parent, view)
    return view
