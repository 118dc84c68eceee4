"""Instructions for the ops that make a view of a memref, or ask for its shape."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from math import prod

from affine_lsp.equivalence.interpreter.expressions import indices_of
from affine_lsp.equivalence.interpreter.machine import Instruction, Machine
from affine_lsp.equivalence.interpreter.memory import (
    Subscripts,
    View,
    fits,
    lane_count,
    lane_type,
    row_major,
)
from affine_lsp.equivalence.interpreter.numbers import bits_of, is_number
from affine_lsp.equivalence.interpreter.program import giving
from affine_lsp.equivalence.interpreter.stops import Misuse, Stuck, Undefined
from affine_lsp.equivalence.interpreter.values import Cell, Role
from affine_lsp.ir.memory.compose import kept_axes
from affine_lsp.ir.ops import Computed, Op, Permutation, Reassociation, StridedView
from affine_lsp.ir.types import BOOLEAN, MemRef, Scalar, Strided, Type

_Viewer = Callable[[Machine, View], View]


def _strided(view: View) -> View:
    if view.layout:
        raise Stuck("takes a view of a memref whose layout is not strided")
    return view


def _window(data: StridedView) -> Callable[[Machine], list[Subscripts]]:
    parts = [indices_of(each) for each in (data.offsets, data.sizes, data.strides)]
    return lambda machine: [part(machine) for part in parts]


def _subview(op: Op, kind: MemRef) -> _Viewer | None:
    if not isinstance(op.data, StridedView) or kind.shape is None:
        return None
    window, kept = _window(op.data), kept_axes(op.data, kind.shape)
    if kept is None:
        return None

    def subview(machine: Machine, source: View) -> View:
        offsets, sizes, steps = window(machine)
        firsts = [first if size else 0 for first, size in zip(offsets, sizes)]
        lasts = [first + (size - 1) * step for first, size, step in zip(offsets, sizes, steps)]
        machine.promise(min((*sizes, *firsts), default=0) >= 0 and 0 not in steps)
        machine.promise(all(first <= size for first, size in zip(offsets, source.sizes)))
        ends = tuple(max(a, b) if size else -1 for a, b, size in zip(firsts, lasts, sizes))
        if machine.mode.is_strict and any(end >= size for end, size in zip(ends, source.sizes)):
            raise source.out_of_bounds(ends)
        strides = _strided(source).strides
        return replace(
            source,
            sizes=tuple(sizes[axis] for axis in kept),
            strides=tuple(strides[axis] * steps[axis] for axis in kept),
            offset=source.offset + sum(a * b for a, b in zip(offsets, strides)),
        )

    return subview


def _reinterpretation(op: Op, kind: MemRef) -> _Viewer | None:
    if not isinstance(op.data, StridedView):
        return None
    window = _window(op.data)

    def reinterpret(machine: Machine, source: View) -> View:
        (offset,), sizes, strides = window(machine)
        machine.promise(min(sizes, default=0) >= 0)
        return replace(source, sizes=sizes, strides=strides, offset=offset, layout=None)

    return reinterpret


def _cast(_op: Op, kind: MemRef) -> _Viewer:
    def cast(_machine: Machine, source: View) -> View:
        if not fits(source, kind):
            wanted = tuple(a if b is None else b for a, b in zip(source.sizes, kind.shape or ()))
            raise Undefined(Misuse.WRONG_CAST, Cell(source.buffer.name), source.sizes, wanted)
        return source

    return cast


def _alignment(_op: Op, _kind: MemRef) -> _Viewer:
    def assume(machine: Machine, source: View) -> View:
        machine.promise(source.base + source.offset == 0)  # A run's buffers have any alignment.
        return source

    return assume


def _transposition(op: Op, _kind: MemRef) -> _Viewer | None:
    if not isinstance(op.data, Permutation):
        return None
    axes = op.data.axes

    def transpose(_machine: Machine, source: View) -> View:
        strides = tuple(_strided(source).strides[axis] for axis in axes)
        return replace(source, sizes=tuple(source.sizes[axis] for axis in axes), strides=strides)

    return transpose


def _expansion(op: Op, kind: MemRef) -> _Viewer | None:
    if not isinstance(op.data, Reassociation) or kind.shape is None:
        return None
    groups, shape = op.data.groups, kind.shape
    spelled, is_spelled = indices_of(op.data.output_shape), bool(op.data.output_shape)

    def expand(machine: Machine, source: View) -> View:
        sizes, strides = list(spelled(machine) or [size or 1 for size in shape]), [1] * len(shape)
        for group, size, stride in zip(groups, source.sizes, _strided(source).strides):
            for axis in group:  # Until 2024 the one dynamic size of a group was not spelled.
                if shape[axis] is None and not is_spelled:
                    sizes[axis] = size // prod(sizes[each] for each in group)
            for axis, inner in zip(group, row_major([sizes[each] for each in group])):
                strides[axis] = stride * inner
        wanted = tuple(prod(sizes[axis] for axis in group) for group in groups)
        if machine.mode.is_strict and groups and wanted != source.sizes:
            raise Undefined(Misuse.OTHER_SIZES, Cell(source.buffer.name), source.sizes, wanted)
        machine.promise(min(sizes, default=0) >= 0)
        return replace(source, sizes=tuple(sizes), strides=tuple(strides))

    return expand


def _collapsed_stride(sizes: Sequence[int], strides: Sequence[int]) -> int:
    moving = [(size, stride) for size, stride in zip(sizes, strides) if size != 1]
    inner = moving[-1][1] if moving else strides[-1]
    expected = [inner * each for each in row_major([size for size, _ in moving])]
    if all(sizes) and expected != [stride for _, stride in moving]:
        raise Stuck("collapses axes that are not contiguous")
    return inner


def _collapse(op: Op, _kind: MemRef) -> _Viewer | None:
    if not isinstance(op.data, Reassociation):
        return None
    groups = op.data.groups

    def collapse(_machine: Machine, source: View) -> View:
        sizes = [[source.sizes[axis] for axis in group] for group in groups]
        strides = [[_strided(source).strides[axis] for axis in group] for group in groups]
        collapsed = tuple(map(_collapsed_stride, sizes, strides))
        return replace(source, sizes=tuple(map(prod, sizes)), strides=collapsed)

    return collapse


def _reshape(op: Op, _kind: MemRef) -> _Viewer:
    def reshape(machine: Machine, source: View) -> View:
        shape = machine.view(op.uses[1].value)
        sizes = tuple(machine.definite(machine.load(shape, k, op)) for k in shape.elements())
        machine.promise(prod(sizes) == prod(source.sizes) and min(sizes, default=0) >= 0)
        return replace(source, sizes=sizes, strides=row_major(sizes))

    return reshape


def _bytes_of(kind: Type) -> int | None:
    """Returns the size of a type that no target pads or packs."""
    lane, lanes = lane_type(kind), lane_count(kind)
    if not isinstance(lane, Scalar) or not is_number(lane) or lanes.bit_count() != 1:
        return None
    if bits_of(lane) == 1 and lane == kind:
        return 1
    return bits_of(lane) // 8 * lanes if bits_of(lane) in (8, 16, 32, 64) else None


def _byte_view(op: Op, kind: MemRef) -> _Viewer | None:
    width, shape = _bytes_of(kind.element), kind.shape or ()
    if not width or len(op.uses) != 2 + shape.count(None):
        return None
    numbers = indices_of([use.value.expr for use in op.uses[1:]])

    def view(machine: Machine, source: View) -> View:
        if source.scale != 1 or _bytes_of(source.buffer.element) != 1:
            raise Stuck("is a view of something other than bytes")
        shift, *given = numbers(machine)
        sizes = tuple(given.pop(0) if size is None else size for size in shape)
        machine.promise(min((shift, *sizes)) >= 0 and shift % min(width, 8) == 0)
        if machine.mode.is_strict and shift + width * prod(sizes) > source.sizes[0]:
            raise source.out_of_bounds((shift + width * prod(sizes) - 1,))
        base = source.base + source.offset + shift
        return View(source.buffer, kind.element, sizes, row_major(sizes), 0, base, width)

    return view


def _type_cast(_op: Op, kind: MemRef) -> _Viewer:
    """Moves axes between a memref and its vectors. A row of a vector may be padded."""

    def cast(_machine: Machine, source: View) -> View:
        rows = [getattr(each, "shape", ())[-1:] for each in (source.element, kind.element)]
        is_unpadded = rows[0] == rows[1] or all(n.bit_count() == 1 for row in rows for n in row)
        sizes, lanes = tuple(size or 0 for size in kind.shape or ()), lane_count(kind.element)
        is_plain = source.is_contiguous and lane_type(kind.element) == source.buffer.element
        if not (
            is_plain and is_unpadded and _bytes_of(source.buffer.element) and not source.offset
        ):
            raise Stuck("regroups lanes whose layout is not modelled")
        if source.buffer.element == BOOLEAN and rows[0] != rows[1]:
            raise Stuck("regroups lanes that are packed as bits")
        return View(source.buffer, kind.element, sizes, row_major(sizes), 0, source.base, lanes)

    return cast


_VIEWERS: dict[str, Callable[[Op, MemRef], _Viewer | None]] = {
    "memref.subview": _subview,
    "memref.reinterpret_cast": _reinterpretation,
    "memref.cast": _cast,
    "memref.memory_space_cast": _cast,
    "memref.assume_alignment": _alignment,
    "memref.transpose": _transposition,
    "memref.expand_shape": _expansion,
    "memref.collapse_shape": _collapse,
    "memref.reshape": _reshape,
    "memref.view": _byte_view,
    "vector.type_cast": _type_cast,
}
VIEW_OPS = frozenset(_VIEWERS)


def view(op: Op) -> Instruction | None:
    kind = op.result_types[0] if op.result_types else op.uses[0].value.type
    viewer = _VIEWERS[op.name](op, kind) if isinstance(kind, MemRef) else None
    if viewer is None or not isinstance(kind, MemRef):
        return None

    def compute(machine: Machine) -> View:
        result = viewer(machine, machine.view(op.uses[0].value))
        if not fits(result, kind):  # Compiled code would go by the type.
            raise Stuck("gives a memref that does not have the sizes or strides of its type")
        if isinstance(kind.layout, Strided):  # Along an axis of one element, any stride fits.
            pairs = zip(kind.layout.strides, result.strides)
            result = replace(result, strides=tuple(b if a is None else a for a, b in pairs))
        return result

    return giving(op, compute)


def dimension(op: Op) -> Instruction:
    axes = op.data.exprs if isinstance(op.data, Computed) else (op.uses[-1].value.expr,)
    axis_of = indices_of(axes)

    def compute(machine: Machine) -> object:
        sizes, (axis,) = machine.view(op.uses[0].value).sizes, axis_of(machine)
        if not 0 <= axis < len(sizes):
            raise Undefined(Misuse.NO_SUCH_AXIS, Cell(op.uses[0].value.spelling))
        return machine.traced(sizes[axis], Role.COMPUTED, op)

    return giving(op, compute)


def rank(op: Op) -> Instruction:
    return giving(op, lambda machine: len(machine.view(op.uses[0].value).sizes))


def strided_metadata(op: Op) -> Instruction:
    def instruction(machine: Machine) -> None:
        source = _strided(machine.view(op.uses[0].value))
        base = replace(source, sizes=(), strides=(), offset=0)
        machine.values.update(
            zip(op.results, (base, source.offset, *source.sizes, *source.strides))
        )

    return instruction


def distinct_objects(op: Op) -> Instruction:
    def instruction(machine: Machine) -> None:
        views = [machine.view(use.value) for use in op.uses]
        machine.promise(len({each.buffer for each in views}) == len(views))
        machine.values.update(zip(op.results, views))

    return instruction
