"""Where buffers come from: allocations, layouts, globals and views."""

from math import prod

from tests.execution.generator.recipes import Dice
from tests.execution.generator.writer import Buffer, Function
from tests.execution.interface import SHARED_GLOBAL, VECTOR_SHAPE, memref_type

# Arguments and the public global share this root, since a caller may overlap them.
CALLER = frozenset({"caller"})


def vector_argument(out: Function) -> Buffer:
    """The kernel's first argument, under its present name."""
    return next(buffer for buffer in out.buffers if buffer.name.startswith("%x"))


def any_shape(dice: Dice) -> tuple[int, ...]:
    return dice.weighted({(12,): 5, (6,): 2, (8,): 1, (6, 6): 4, (4, 6): 1, (4, 4, 4): 1})


def row_major_strides(shape: tuple[int, ...]) -> list[int]:
    return [prod(shape[axis + 1 :]) for axis in range(len(shape))]


def any_layout(out: Function, dice: Dice, shape: tuple[int, ...], *, static: bool = False) -> str:
    dims = [f"d{axis}" for axis in range(len(shape))]
    *leading, last = dims
    tile = dice.pick((4, 2, 5))
    kind = dice.pick(("tiled", "tiled", "blocked", "permuted", "offset", "strided", "symbol"))
    symbols = ""
    if kind == "strided":
        strides = [2 * stride for stride in row_major_strides(shape)]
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
    symbol: str = "%n",
) -> Buffer:
    """A buffer that is not readable yet. `size` makes its first extent dynamic."""
    type_ = memref_type(("?", *shape[1:]) if size else shape, out.element, layout)
    symbols = f"[{symbol}]" if "[s0]" in layout else ""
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
