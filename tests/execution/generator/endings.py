"""Steps in which a check that ends the program is all that keeps an op from trapping."""

from tests.execution.generator import buffers, nests
from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import box, identity, space_within
from tests.execution.generator.statements import Cell, Point
from tests.execution.generator.writer import Function
from tests.execution.interface import EXIT


def _end_if_zero(out: Function, dice: Dice, index: str) -> None:
    zero = out.constant(0, "index")
    if dice.chance(0.35):
        fine = out.value("fine", f"arith.cmpi ne, {index}, {zero} : index")
        out.line(f'cf.assert {fine}, "zero"')
        return
    out.file.declarations[EXIT] = f"func.func private @{EXIT}(i32)"
    with out.region("scf.if " + out.value("bad", f"arith.cmpi eq, {index}, {zero} : index")):
        out.line(f"func.call @{EXIT}({out.constant(3 + dice.below(3), 'i32')}) : (i32) -> ()")


def _divisor(out: Function, point: Point, varies: bool) -> str:
    """It is zero on some inputs: from the start, or in one iteration."""
    return out.value("d", f"arith.subi {point.names[0]}, %m : index") if varies else "%m"


def _quotient(out: Function, dice: Dice, divisor: str) -> str:
    op = dice.pick(("divsi", "divui", "remsi", "remui"))
    return out.value("q", f"arith.{op} {out.constant(47, 'index')}, {divisor} : index")


def checked_division(out: Function, dice: Dice) -> None:
    """Two nests that invite fusion; the check stands in one of them, or between them."""
    place = dice.pick(("between", "producer", "producer", "consumer"))
    varies = place != "between" and dice.chance(0.6)
    shape = dice.pick(((6,), (6,), (4, 6)))
    first, second = (buffers.allocate(out, dice, shape) for _ in range(2))
    cells = identity(len(shape))
    with write.loops(out, box(shape)) as point:
        if place == "producer":
            _end_if_zero(out, dice, _divisor(out, point, varies))
        value = write.load(out, dice, point, write.any_cell(out, dice, point))
        write.store(out, dice, point, Cell(first, cells), write.combine(out, dice, [value]))
        if dice.chance(0.3):
            write.store(out, dice, point, write.any_cell(out, dice, point, writable=True), value)
    if place == "between":
        _end_if_zero(out, dice, "%m")
    with write.loops(out, box(shape)) as point:
        divisor = _divisor(out, point, varies and (place == "consumer" or dice.chance(0.7)))
        if place == "consumer":
            _end_if_zero(out, dice, divisor)
        values = [write.load(out, dice, point, Cell(first, cells))]
        values.append(write.as_element(out, _quotient(out, dice, divisor)))
        write.store(out, dice, point, Cell(second, cells), write.combine(out, dice, values))
    out.buffers.append(second)
    nests.consume(out, dice, second)


def checked_invariant(out: Function, dice: Dice) -> None:
    """A load of a fixed cell, or an accumulator, in a loop that may end the program."""
    table = nests.produce(out, dice, buffers.allocate(out, dice, (8,)))
    kind = dice.pick(("quotient", "quotient", "subscript", "fixed"))
    with write.loops(out, space_within(dice, (6,))) as point:
        _end_if_zero(out, dice, "%n" if kind == "subscript" else "%m")
        if kind == "quotient":
            quotient = _quotient(out, dice, "%m")
            at = out.value("at", f"arith.remui {quotient}, {out.constant(8, 'index')} : index")
        elif kind == "subscript":
            at = out.value("at", f"arith.subi %n, {out.constant(1, 'index')} : index")
        else:
            at = out.constant(2, "index")
        address = f"{table.name}[{at}] : {table.type}"
        value = write.combine(out, dice, [out.value("v", f"memref.load {address}")])
        if dice.chance(0.4):
            out.line(f"memref.store {value}, {address}")
        write.accumulate(out, dice, point, write.any_cell(out, dice, point, writable=True), [value])
