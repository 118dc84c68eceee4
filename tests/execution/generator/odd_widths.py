"""Values and cells whose width is not that of the program's usual element."""

from tests.execution.generator import buffers
from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import box
from tests.execution.generator.statements import Point
from tests.execution.generator.writer import Function

WIDTHS = (1, 1, 3, 7, 8, 12, 24, 33, 64, 65, 128, 128)


def resized(out: Function, value: str, bits: int, new_bits: int, *, signed: bool = True) -> str:
    if bits == new_bits:
        return value
    op = "trunci" if new_bits < bits else "extsi" if signed else "extui"
    return out.value("sized", f"arith.{op} {value} : i{bits} to i{new_bits}")


def word_of(out: Function, element: str) -> str:
    """An i32 whose low bits depend on the element."""
    if out.element == "i32":
        return element
    bits = out.value("bits", f"arith.bitcast {element} : f32 to i32")
    return out.value("high", f"arith.shrui {bits}, {out.constant(14, 'i32', 'shift')} : i32")


def element_of(out: Function, word: str) -> str:
    return word if out.element == "i32" else out.value("real", f"arith.sitofp {word} : i32 to f32")


def _observe(out: Function, dice: Dice, point: Point, value: str, bits: int) -> None:
    element = element_of(out, resized(out, value, bits, 32, signed=dice.chance(0.5)))
    write.accumulate(out, dice, point, write.any_cell(out, dice, point, writable=True), [element])


def _any_integer(out: Function, dice: Dice, point: Point, bits: int) -> str:
    element = write.load(out, dice, point, write.any_cell(out, dice, point))
    return resized(out, word_of(out, element), 32, bits)


def _through_cells(out: Function, dice: Dice, bits: int) -> None:
    """Wrapping arithmetic fills a temporary, which a second nest reads."""
    type_ = f"memref<6xi{bits}>"
    name = out.value("narrow", f"memref.alloc() : {type_}")
    op = dice.pick(("addi", "muli", "maxsi", "minsi", "maxui", "minui", "subi", "andi"))
    with write.loops(out, box((6,))) as point:
        left, right = (_any_integer(out, dice, point, bits) for _ in range(2))
        value = out.value("both", f"arith.{op} {left}, {right} : i{bits}")
        out.line(f"affine.store {value}, {name}[{point.names[0]}] : {type_}")
    with write.loops(out, box((6,))) as point:
        value = out.value("v", f"affine.load {name}[{point.names[0]}] : {type_}")
        _observe(out, dice, point, value, bits)


def _from_constants(out: Function, dice: Dice, bits: int) -> None:
    """A table's numbers are spelled in decimal, in hexadecimal or as raw bytes."""
    numbers = [0, 2**bits - 1, 1, 2 ** (bits - 1)]
    spellings = [str(numbers), f"[{', '.join(map(hex, numbers))}]", hex(numbers[dice.below(4)])]
    if bits > 1:
        raw = [number.to_bytes(-(-bits // 8), "little").hex().upper() for number in numbers]
        spellings += [f'"0x{"".join(raw)}"', f'"0x{raw[2]}"']
    symbol, type_ = f"narrow{next(out.file.serial)}", f"memref<4xi{bits}>"
    header = f'memref.global "private" constant @{symbol} : {type_}'
    out.file.declarations[symbol] = f"{header} = dense<{dice.pick(spellings)}>"
    table = out.value("g", f"memref.get_global @{symbol} : {type_}")
    for cell in (dice.below(2), 2 + dice.below(2)):
        _observe(out, dice, Point(), out.value("v", f"affine.load {table}[{cell}] : {type_}"), bits)


def _as_subscript(out: Function, dice: Dice, bits: int) -> None:
    """A constant whose cast to an index cuts bits off, or fills them in, picks a cell."""
    is_signed = dice.chance(0.5)
    number = 2**64 + 1 if bits > 64 else 2**bits - 1 if is_signed else 1
    cast = "index_cast" if is_signed else "index_castui"
    constant = out.constant(number, f"i{bits}", "big")
    index = out.value("at", f"arith.{cast} {constant} : i{bits} to index")
    vector = buffers.vector_argument(out)
    cell = 0 if is_signed and bits <= 64 else 2
    out.line(f"affine.store {out.factor}, {vector.name}[{cell}] : {vector.type}")
    other = write.combine(out, dice, [out.factor])
    out.line(f"affine.store {other}, {vector.name}[symbol({index}) + 1] : {vector.type}")
    out.scalars.append(out.value("v", f"affine.load {vector.name}[{cell}] : {vector.type}"))


def _under_packed_lanes(out: Function, dice: Dice, bits: int) -> None:
    """MLIR packs the lanes of a vector of i1 into one byte, so the last cell is not overwritten."""
    type_, lanes = "memref<8xi1>", "vector<8xi1>"
    name = out.value("mask", f"memref.alloc() : {type_}")
    out.line(f"affine.store %flag, {name}[7] : {type_}")
    vector = out.value("lanes", f"arith.constant dense<{dice.pick(('true', 'false'))}> : {lanes}")
    out.line(f"affine.vector_store {vector}, {name}[0] : {type_}, {lanes}")
    _observe(out, dice, Point(), out.value("v", f"affine.load {name}[7] : {type_}"), 1)


def odd_width(out: Function, dice: Dice) -> None:
    kinds = {_through_cells: 3, _from_constants: 3, _as_subscript: 2, _under_packed_lanes: 1}
    dice.weighted(kinds)(out, dice, dice.pick(WIDTHS))
