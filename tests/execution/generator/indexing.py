"""Steps whose subscripts, sizes or spelling are easy to misread."""

from math import prod

from tests.execution.generator import buffers, nests
from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import N, Range, box, identity, span
from tests.execution.generator.statements import Cell, Point
from tests.execution.generator.writer import Function
from tests.execution.interface import LARGEST_SYMBOL, memref_type


def _invariant_index(out: Function, dice: Dice, word: str) -> str:
    """A value from 0 to `LARGEST_SYMBOL` that no loop changes. It need not be a valid symbol."""
    match dice.pick(("cast", "cast", "select", "branch")):
        case "cast":
            return out.value("off", f"arith.index_cast {word} : i32 to index")
        case "select":
            return out.value("off", f"arith.select %flag, %n, {out.constant(1, 'index')} : index")
    name = out.fresh("off")
    with out.region(f"{name} = scf.if %flag -> (index)"):
        out.line("scf.yield %n : index")
    with out.region("else"):
        out.line(f"scf.yield {out.constant(2, 'index')} : index")
    return name


def cast_offset(out: Function, dice: Dice) -> None:
    """An offset that is computed inside a loop shifts what a consumer reads, and maybe a layout."""
    word = out.value("word", "arith.index_cast %n : index to i32")
    with write.loops(out, box((2,) * dice.chance(0.8))):
        offset = _invariant_index(out, dice, word)
        layout = "affine_map<(d0)[s0] -> (d0 + s0)>" * dice.chance(0.3)
        buffer = nests.produce(out, dice, buffers.allocate(out, dice, (12,), layout, symbol=offset))
        with write.loops(out, box((12 - LARGEST_SYMBOL,))) as point:
            at = out.value("at", f"arith.addi {point.names[0]}, {offset} : index")
            value = out.value("v", f"memref.load {buffer.name}[{at}] : {buffer.type}")
            target = write.any_cell(out, dice, point, writable=True)
            write.accumulate(out, dice, point, target, [value])


def _delinearized(out: Function, point: Point, shape: tuple[int, ...]) -> str:
    name = out.fresh("pair")
    out.line(f"{name}:2 = affine.delinearize_index {point.names[0]} into {shape} : index, index")
    return name


def grouped_subscripts(out: Function, dice: Dice) -> None:
    """Results that are spelled like `%r#1` serve as subscripts."""
    shape = (4, 6)
    layout = buffers.any_layout(out, dice, shape) if dice.chance(0.5) else ""
    buffer = buffers.allocate(out, dice, shape, layout)
    if dice.chance(0.5):
        nests.produce(out, dice, buffer)
    with write.loops(out, box((prod(shape),))) as point:
        pair = _delinearized(out, point, shape)
        value = out.value(
            "v", f"memref.load %A[{pair}#0, {pair}#1] : {memref_type((6, 6), out.element)}"
        )
        if buffer in out.buffers:
            out.line(f"affine.store {value}, {buffer.name}[1, {pair}#1] : {buffer.type}")
        else:
            out.line(f"memref.store {value}, {buffer.name}[{pair}#0, {pair}#1] : {buffer.type}")
    out.buffers.append(buffer)
    nests.consume(out, dice, buffer)


def two_totals(out: Function, dice: Dice) -> None:
    """A loop has two results, of which one goes through memory."""
    source = nests.produce(out, dice, buffers.allocate(out, dice, (8,)))
    totals, types = out.fresh("totals"), f"{out.element}, {out.element}"
    with out.scope():
        header, point = write.for_header(out, Point(), span(0, 8))
        left, right = (out.fresh(hint, may_number=False) for hint in ("left", "right"))
        carried = f"iter_args({left} = {out.factor}, {right} = {out.factor}) -> ({types})"
        with out.region(f"{totals}:2 = {header} {carried}"):
            value = write.load(out, dice, point, Cell(source, identity(1)))
            if dice.chance(0.5):
                write.accumulate(
                    out, dice, point, write.any_cell(out, dice, Point(), writable=True), [value]
                )
            out.line(f"affine.yield {right}, {write.combine(out, dice, [left, value])} : {types}")
    cell = write.any_cell(out, dice, Point(), writable=True)
    write.store(out, dice, Point(), cell, f"{totals}#1")
    out.scalars += [f"{totals}#0", write.load(out, dice, Point(), cell)]


def across_rows(out: Function, dice: Dice) -> None:
    """A vector load takes in two rows at once. Their number or their length is not a constant."""
    columns = dice.pick((2, "?"))
    length = out.value(
        "len", f"arith.select %flag, {out.constant(2, 'index')}, {out.constant(3, 'index')} : index"
    )
    type_ = memref_type((2 * LARGEST_SYMBOL, columns), out.element)
    name = out.value("rows", f"memref.alloc({length * (columns == '?')}) : {type_}")
    pairs = dice.pick((Range(("0",), (N,), 0, LARGEST_SYMBOL - 1), span(0, LARGEST_SYMBOL)))
    row = Range(("0",), (f"symbol({length})" if columns == "?" else "2",), 0, 2)
    with write.loops(out, (pairs, row)) as point:
        for parity in ("{0} * 2", "{0} * 2 + 1"):
            value = write.load(out, dice, point, write.any_cell(out, dice, point))
            out.line(
                f"affine.store {value}, {name}[{', '.join(point.spell((parity, '{1}')))}] : {type_}"
            )
    lanes, square = f"vector<4x{out.element}>", memref_type((6, 6), out.element)
    with write.loops(out, (pairs,)) as point:
        (i,) = point.names
        value = out.value("lanes", f"affine.vector_load {name}[{i} * 2, 0] : {type_}, {lanes}")
        out.line(f"affine.vector_store {value}, %B[{i}, 1] : {square}, {lanes}")


def crowded_line(out: Function, dice: Dice) -> None:
    """A store follows, on one line, an op whose syntax the product may not know."""
    with write.loops(out, box((6,) * dice.below(2))) as point:
        cell = write.any_cell(out, dice, point, writable=True)
        first = write.load(out, dice, point, cell)
        value = write.combine(out, dice, [first])
        ops = ("index.add %n, %m", "index.maxs %n, %m", "index.constant 3", "llvm.mlir.zero : i64")
        out.value("idle", dice.pick(ops))
        address = f"{cell.buffer.name}[{', '.join(point.spell(cell.subscripts))}]"
        out.continue_line(f"affine.store {value}, {address} : {cell.buffer.type}")
        values = [write.load(out, dice, point, cell), first]
        write.accumulate(out, dice, point, write.any_cell(out, dice, point, writable=True), values)
