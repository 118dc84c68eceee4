"""Where buffers come from: allocations, layouts, globals and views."""

from dataclasses import replace
from math import prod

from tests.execution.generator.recipes import Dice
from tests.execution.generator.statements import pick_buffer, whole_buffers
from tests.execution.generator.writer import Buffer, Function
from tests.execution.interface import SHARED_GLOBAL, VECTOR_SHAPE, memref_type

# Arguments and the public global share this root, since a caller may overlap them.
CALLER = frozenset({"caller"})


def any_shape(dice: Dice) -> tuple[int, ...]:
    return dice.weighted({(12,): 5, (6,): 2, (8,): 1, (6, 6): 4, (4, 6): 1, (4, 4, 4): 1})


def _row_major_strides(shape: tuple[int, ...]) -> list[int]:
    return [prod(shape[axis + 1 :]) for axis in range(len(shape))]


def any_layout(out: Function, dice: Dice, shape: tuple[int, ...], *, static: bool = False) -> str:
    dims = [f"d{axis}" for axis in range(len(shape))]
    *leading, last = dims
    tile = dice.pick((4, 2, 5))
    kind = dice.pick(("tiled", "tiled", "blocked", "permuted", "offset", "strided", "symbol"))
    symbols = ""
    if kind == "strided":
        strides = [2 * stride for stride in _row_major_strides(shape)]
        return f"strided<{strides}, offset: {dice.below(3)}>"
    if kind == "blocked":
        results = [f"{d} floordiv {tile}" for d in dims] + [f"{d} mod {tile}" for d in dims]
    elif kind == "permuted":
        results = [last, *leading] if leading else [f"{shape[0] - 1} - d0"]
    elif kind == "offset":
        results = [*leading, f"{last} * {dice.pick((1, 2))} + 3"]
    elif kind == "symbol" and not static:
        results, symbols = [*leading, f"{last} + s0"], "[s0]"
    else:
        results = [*leading, f"{last} floordiv {tile}", f"{last} mod {tile}"]
    text = f"affine_map<({', '.join(dims)}){symbols} -> ({', '.join(results)})>"
    return text if symbols else out.file.attribute(text, "layout")


def new_root(out: Function) -> frozenset[str]:
    return frozenset({f"local {next(out.file.serial)}"})


def allocate(
    out: Function,
    dice: Dice,
    shape: tuple[int, ...],
    layout: str = "",
    *,
    size: str = "",
    op: str = "alloc",
) -> Buffer:
    """A buffer that is not readable yet. `size` makes its first extent dynamic."""
    type_ = memref_type(("?", *shape[1:]) if size else shape, out.element, layout)
    symbols = "[%n]" if "[s0]" in layout else ""
    name = out.value(dice.pick(("tmp", "buf")), f"memref.{op}({size}){symbols} : {type_}")
    return Buffer(name, shape, type_, new_root(out))


def get_global(out: Function, dice: Dice) -> Buffer:
    type_ = memref_type(VECTOR_SHAPE, out.element)
    if dice.chance(0.25):
        suffix = "" if out.element == "i32" else ".5"
        values = ", ".join(f"{7 * cell % 11}{suffix}" for cell in range(VECTOR_SHAPE[0]))
        symbol, prefix, contents = "weights", '"private" constant ', f"dense<[{values}]>"
    else:
        symbol, prefix, contents = SHARED_GLOBAL, "", "uninitialized"
    out.file.declarations[symbol] = f"memref.global {prefix}@{symbol} : {type_} = {contents}"
    name = out.value("g", f"memref.get_global @{symbol} : {type_}")
    return Buffer(name, VECTOR_SHAPE, type_, CALLER, writable=symbol == SHARED_GLOBAL)


def private_global(out: Function, shape: tuple[int, ...], layout: str) -> Buffer:
    symbol, type_ = f"scratch{next(out.file.serial)}", memref_type(shape, out.element, layout)
    out.file.declarations[symbol] = f'memref.global "private" @{symbol} : {type_} = uninitialized'
    name = out.value("g", f"memref.get_global @{symbol} : {type_}")
    return Buffer(name, shape, type_, new_root(out))


def cast(out: Function, source: Buffer) -> Buffer:
    type_ = memref_type(("?",) * len(source.shape), out.element)
    name = out.value("any", f"memref.cast {source.name} : {source.type} to {type_}")
    return replace(source, name=name, type=type_)


def _subview(out: Function, dice: Dice, source: Buffer) -> Buffer:
    steps = [dice.pick((1, 1, 2)) for _ in source.shape]
    offsets = [dice.below(2 if extent <= 4 else 3) for extent in source.shape]
    shape = tuple(
        len(range(offset, extent, step))
        for offset, extent, step in zip(offsets, source.shape, steps, strict=True)
    )
    dense = _row_major_strides(source.shape)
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


def add_alias(out: Function, dice: Dice, source: Buffer | None = None) -> Buffer:
    """Brings another name for memory that already has one into scope."""
    kind = dice.pick(("cast", "subview", "subview", "select", "global"))
    plain = [buffer for buffer in whole_buffers(out) if buffer.is_plain]
    if kind == "global" or not plain:
        alias = get_global(out, dice)
    else:
        source = source if source in plain else pick_buffer(dice, plain)
        if kind == "cast":
            alias = cast(out, source)
        else:
            alias = (_select if kind == "select" else _subview)(out, dice, source)
    out.buffers.append(alias)
    return alias
