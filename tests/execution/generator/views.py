"""Other names for a buffer's memory: every kind of view, and a choice between two buffers."""

from dataclasses import replace
from math import prod

from tests.execution.generator.buffers import get_global, new_root, row_major_strides
from tests.execution.generator.recipes import Dice
from tests.execution.generator.statements import pick_buffer, whole_buffers
from tests.execution.generator.writer import Buffer, Function
from tests.execution.interface import CELL_BYTES, LARGEST_SYMBOL, memref_type


def cast(out: Function, source: Buffer) -> Buffer:
    type_ = memref_type(("?",) * len(source.shape), out.element)
    name = out.value("any", f"memref.cast {source.name} : {source.type} to {type_}")
    return replace(source, name=name, type=type_)


def subview(out: Function, dice: Dice, source: Buffer) -> Buffer:
    steps = [dice.pick((1, 1, 2)) for _ in source.shape]
    offsets = [dice.below(2 if extent <= 4 else 3) for extent in source.shape]
    shape = tuple(
        len(range(offset, extent, step))
        for offset, extent, step in zip(offsets, source.shape, steps, strict=True)
    )
    dense = row_major_strides(source.shape)
    strides = [step * stride for step, stride in zip(steps, dense, strict=True)]
    start = sum(offset * stride for offset, stride in zip(offsets, dense, strict=True))
    type_ = memref_type(shape, out.element, f"strided<{strides}, offset: {start}>")
    window = f"{offsets} {list(shape)} {steps}"
    name = out.value("part", f"memref.subview {source.name}{window} : {source.type} to {type_}")
    return replace(source, name=name, shape=shape, type=type_)


def _select(out: Function, dice: Dice, source: Buffer) -> Buffer:
    twins = [b for b in whole_buffers(out) if b.type == source.type and b != source]
    other = dice.pick(twins or [source])
    name = out.value("either", f"arith.select %flag, {source.name}, {other.name} : {source.type}")
    writable = source.writable and other.writable
    return replace(source, name=name, roots=source.roots | other.roots, writable=writable)


def _viewed(out: Function, source: Buffer, op: str, shape: tuple[int, ...], layout: str = ""):
    """`op` is all the text before the type of the result."""
    type_ = memref_type(shape, out.element, layout)
    return replace(source, name=out.value("view", f"memref.{op} {type_}"), shape=shape, type=type_)


def _row(out: Function, dice: Dice, source: Buffer) -> Buffer:
    """A subview that drops an axis, or for a long vector one that starts at a symbol."""
    shape, strides = list(source.shape), row_major_strides(source.shape)
    if len(shape) == 1:
        if shape[0] < LARGEST_SYMBOL + 4:
            return subview(out, dice, source)
        size = shape[0] - LARGEST_SYMBOL
        op = f"subview {source.name}[%n] [{size}] [1] : {source.type} to"
        return _viewed(out, source, op, (size,), "strided<[1], offset: ?>")
    axis = dice.below(len(shape))
    place = dice.below(shape[axis])
    offsets = [place * (k == axis) for k in range(len(shape))]
    sizes = [1 if k == axis else extent for k, extent in enumerate(shape)]
    op = f"subview {source.name}{offsets} {sizes} {[1] * len(shape)} : {source.type} to"
    start = place * strides.pop(axis)
    del shape[axis]
    return _viewed(out, source, op, tuple(shape), f"strided<{strides}, offset: {start}>")


def reshaped(out: Function, dice: Dice, source: Buffer) -> Buffer:
    first, *rest = source.shape
    factors = [k for k in (2, 3, 4) if first % k == 0 and first > k]
    if factors and len(rest) < 2 and not (rest and dice.chance(0.6)):
        factor = dice.pick(factors)
        shape, groups = (first // factor, factor, *rest), [[0, 1], *[[2]] * len(rest)]
        op = f"expand_shape {source.name} {groups} output_shape {list(shape)} : {source.type} into"
        return _viewed(out, source, op, shape)
    if not rest:
        return cast(out, source)
    shape, groups = (first * rest[0], *rest[1:]), [[0, 1], *[[2]] * len(rest[1:])]
    return _viewed(
        out, source, f"collapse_shape {source.name} {groups} : {source.type} into", shape
    )


def _transposed(out: Function, dice: Dice, source: Buffer) -> Buffer:
    if len(source.shape) == 1:
        return reshaped(out, dice, source)
    dims, strides = [f"d{k}" for k in range(len(source.shape))], row_major_strides(source.shape)
    order = [*range(1, len(dims)), 0]
    permutation = f"({', '.join(dims)}) -> ({', '.join(dims[k] for k in order)})"
    op = f"transpose {source.name} {permutation} : {source.type} to"
    shape = tuple(source.shape[k] for k in order)
    return _viewed(out, source, op, shape, f"strided<{[strides[k] for k in order]}>")


def _reinterpreted(out: Function, dice: Dice, source: Buffer) -> Buffer:
    cells = prod(source.shape)
    options = [(0, (cells,), [1]), (1, (cells // 2,), [2]), (0, (2, cells // 2), [1, 2])]
    options += [(0, (cells // 2, 2), [2, 1]), (2, (cells - 2,), [1])]
    offset, shape, strides = dice.pick(
        [
            (offset, shape, strides)
            for offset, shape, strides in options
            if min(shape) >= 2
            and offset + sum((n - 1) * stride for n, stride in zip(shape, strides)) < cells
        ]
    )
    window = f"offset: [{offset}], sizes: {list(shape)}, strides: {strides}"
    is_dense = not offset and strides == row_major_strides(shape)
    layout = "" if is_dense else f"strided<{strides}, offset: {offset}>"
    op = f"reinterpret_cast {source.name} to {window} : {source.type} to"
    return _viewed(out, source, op, shape, layout)


def any_view(out: Function, dice: Dice, source: Buffer) -> Buffer:
    """Of a plain buffer; sometimes a view of a view."""
    kinds = (reshaped, reshaped, _transposed, _reinterpreted, _row, subview)
    view = dice.pick(kinds if min(source.shape) > 2 else kinds[:3])(out, dice, source)
    return any_view(out, dice, view) if view.is_plain and dice.chance(0.3) else view


def pool(out: Function, cells: int) -> Buffer:
    type_ = memref_type((cells * CELL_BYTES,), "i8")
    return Buffer(out.value("pool", f"memref.alloc() : {type_}"), (), type_, new_root(out))


def carve(out: Function, source: Buffer, start: int, shape: tuple[int, ...], element: str = ""):
    """A view of a pool, from the cell `start` on."""
    shift, type_ = (
        out.constant(start * CELL_BYTES, "index"),
        memref_type(shape, element or out.element),
    )
    name = out.value("slot", f"memref.view {source.name}[{shift}][] : {source.type} to {type_}")
    return replace(source, name=name, shape=shape, type=type_)


def add_alias(out: Function, dice: Dice, source: Buffer | None = None) -> Buffer:
    """Brings another name for memory that already has one into scope."""
    kind = dice.pick(("cast", "view", "view", "view", "select", "global"))
    plain = [buffer for buffer in whole_buffers(out) if buffer.is_plain]
    if kind == "global" or not plain:
        alias = get_global(out, dice)
    else:
        source = source if source in plain else pick_buffer(dice, plain)
        if kind == "cast":
            alias = cast(out, source)
        else:
            alias = (_select if kind == "select" else any_view)(out, dice, source)
    out.buffers.append(alias)
    return alias
