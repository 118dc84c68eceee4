"""Finds where one view's cells lie in the memref that it is taken from."""

from collections.abc import Sequence
from dataclasses import dataclass

from affine_lsp.ir.affine import Atom, Expr, Interval, constant, total, variable
from affine_lsp.ir.memory.compose import (
    compose,
    is_affine,
    is_earlier,
    is_in_sight,
    kept_axes,
)
from affine_lsp.ir.memory.reshapes import affine_relative, delinearized, linearized
from affine_lsp.ir.op_table import Trait, has_trait
from affine_lsp.ir.ops import Op, Permutation, PointerCast, Reassociation, StridedView, Value
from affine_lsp.ir.types import MemRef, Scalar, Shape, Type, Vector

_WHOLE_BYTES = {f"{kind}{bits}" for kind in ("i", "si", "ui", "f") for bits in (8, 16, 32, 64)}
_SIZED = _WHOLE_BYTES | {"bf16", "index", "i1"}


@dataclass(frozen=True, slots=True)
class ViewStep:
    parent: Value
    # They are expressions in the positions of the subscripts, or None if those stay the same.
    cells: tuple[Expr, ...] | None
    width: int = 1  # An element covers this many of the parent's cells, from that one on.


def ranked(kind: Type | None) -> MemRef | None:
    return kind if isinstance(kind, MemRef) and kind.shape is not None else None


def ranges_in(shape: Shape) -> dict[Atom, Interval]:
    """Bounds the subscripts that are within a shape, by their positions."""
    return {axis: (0, size - 1) for axis, size in enumerate(shape) if size}


def _source_of(op: Op) -> Value | None:
    is_sound = has_trait(op, Trait.VIEW) and op.uses and is_earlier(op.uses[0].value, op)
    return op.uses[0].value if is_sound else None


def _subview(window: StridedView, source: Shape, result: Shape) -> list[Expr] | None:
    kept, rank = kept_axes(window, result), len(source)
    if kept is None or {len(window.offsets), len(window.sizes), len(window.strides)} != {rank}:
        return None
    steps = [variable(kept.index(axis)) if axis in kept else constant(0) for axis in range(rank)]
    return [
        compose(offset) + step * compose(stride)
        for offset, step, stride in zip(window.offsets, steps, window.strides)
    ]


def _reshape(
    groups: Sequence[Sequence[int]], parent: Value, view: Value, ranks: tuple[int, int]
) -> list[Expr] | None:
    if not groups:  # The reshape is between rank 0 and axes of size 1.
        return [constant(0)] * ranks[0] if 0 in ranks else None
    listed = [axis for group in groups for axis in group]
    if listed != list(range(max(ranks))) or len(groups) != min(ranks) or not all(groups):
        return None
    if ranks[0] <= ranks[1]:
        return [linearized(view, group) for group in groups]
    parts = (delinearized(variable(axis), parent, group) for axis, group in enumerate(groups))
    return [digit for digits in parts for digit in digits]


def _reinterpretation(window: StridedView, parent: Value, result: MemRef) -> ViewStep | None:
    """Follows a `reinterpret_cast`, which ignores the views between it and its base."""
    while (op := parent.op) and not has_trait(op, Trait.RETYPES) and (source := _source_of(op)):
        parent = source
    base, shape = ranked(parent.type), result.shape or ()
    if base is None or not base.shape or base.layout is not None or base.element != result.element:
        return None
    if len(window.offsets) != 1 or len(window.strides) != len(shape):
        return None
    # The stride of an axis of size 1 is arbitrary. Only a vector can go along such an axis.
    moving = (k for k, size in enumerate(shape) if size != 1 or k == len(shape) - 1)
    address = compose(window.offsets[0]) + total(
        variable(axis) * compose(window.strides[axis]) for axis in moving
    )
    return ViewStep(parent, tuple(delinearized(address, parent, range(len(base.shape)))))


def _stored_bytes(element: Type) -> int | None:
    """Returns the bytes of an element, if no target pads or packs it."""
    if isinstance(element, Vector):
        lane, count = element.element, element.shape[0] if len(element.shape) == 1 else 0
        is_plain = isinstance(lane, Scalar) and lane.name in _WHOLE_BYTES
        return element.bytes if is_plain and count.bit_count() == 1 else None
    return element.bytes if isinstance(element, Scalar) and element.name in _SIZED else None


def _byte_view(op: Op, view: Value, source: MemRef, result: MemRef) -> ViewStep | None:
    shape, width = result.shape or (), _stored_bytes(result.element)
    if not width or result.layout or source.layout or len(op.uses) != 2 + shape.count(None):
        return None
    start = compose(op.uses[1].value.expr) + linearized(view, range(len(shape))) * width
    return ViewStep(op.uses[0].value, (start,), width)


def _renaming(parent: Value, result: MemRef) -> ViewStep | None:
    while not ranked(parent.type) and parent.op and has_trait(parent.op, Trait.RENAMING_VIEW):
        if (unranked_from := _source_of(parent.op)) is None:
            return None
        parent = unranked_from
    source = ranked(parent.type)
    is_alike = source and len(source.shape or ()) == len(result.shape or ())
    return ViewStep(parent, None) if is_alike else None


def _step(op: Op, parent: Value, view: Value, result: MemRef) -> ViewStep | None:
    data, source = op.data, ranked(parent.type)
    if has_trait(op, Trait.RENAMING_VIEW):
        return _renaming(parent, result)
    if has_trait(op, Trait.FROM_BASE):
        return _reinterpretation(data, parent, result) if isinstance(data, StridedView) else None
    if source is None:
        return None
    if has_trait(op, Trait.AT_BYTE_OFFSET):
        return _byte_view(op, view, source, result)
    before, after, cells = source.shape or (), result.shape or (), None
    if isinstance(data, StridedView):
        cells = _subview(data, before, after)
    elif isinstance(data, Reassociation):
        cells = _reshape(data.groups, parent, view, (len(before), len(after)))
    elif isinstance(data, Permutation) and sorted(data.axes) == list(range(len(before))):
        cells = [variable(data.axes.index(axis)) for axis in range(len(before))]
    return None if cells is None else ViewStep(parent, tuple(cells))


def _same_cast(cast: Op) -> ViewStep | None:
    """Follows a cast of a pointer to the first like it that is in sight, if there is one."""
    kind = ranked(cast.result_types[0])
    if kind is None or kind.cells is None or kind.layout is not None:
        return None
    for other in (use.op for use in cast.uses[0].value.uses):
        is_alike = isinstance(other.data, PointerCast) and other.result_types[0] == kind
        if is_alike and other.results and is_in_sight(other, cast):
            return ViewStep(other.results[0], None)
    return None


def _step_of_view(op: Op, view: Value, result: MemRef) -> ViewStep | None:
    parent = _source_of(op)
    step = _step(op, parent, view, result) if parent else None
    is_subview = isinstance(op.data, StridedView) and not has_trait(op, Trait.FROM_BASE)
    # As a buffer of its own, a reshape by sizes that are not known keeps its exact subscripts.
    # A subview's other axes are still worth following.
    return step if step and (is_subview or all(map(is_affine, step.cells or ()))) else None


def exact_step(view: Value) -> ViewStep | None:
    """Returns the memref in which a view's cells are known, or None if they cannot be followed."""
    op, result = view.op, ranked(view.type)
    if op is None or result is None:
        return None
    if has_trait(op, Trait.SEPARATES) and view.number < len(op.uses):
        operand = op.uses[view.number].value
        return (
            ViewStep(operand, None) if operand.type == result and is_earlier(operand, op) else None
        )
    if isinstance(op.data, PointerCast):
        return _same_cast(op)
    step = _step_of_view(op, view, result)
    is_reshape = isinstance(op.data, Reassociation) or has_trait(op, Trait.RESHAPES)
    if step is None and is_reshape and (relative := affine_relative(view)):
        return ViewStep(*relative)
    return step
