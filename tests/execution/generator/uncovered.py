"""Attributes and preconditions that make an otherwise inviting edit wrong."""

from tests.execution.generator import buffers, nests
from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import N, Range, box, span
from tests.execution.generator.statements import Cell, Point
from tests.execution.generator.writer import Function
from tests.execution.interface import LARGEST_SYMBOL, memref_type


def _unsigned_loop(out: Function, dice: Dice) -> None:
    """From -1 to 1, a signed loop runs twice and an unsigned one never."""
    cell = write.any_cell(out, dice, Point(), writable=True)
    write.store(out, dice, Point(), cell, write.combine(out, dice, [write.scalar(out, dice)]))
    start, one = out.constant(-1, "index", "minus"), out.constant(1, "index")
    with out.scope():
        name = out.fresh("turn", may_number=False)
        with out.region(f"scf.for unsigned {name} = {start} to {one} step {one}"):
            write.store(out, dice, Point(), cell, out.factor)


def _stray_map(out: Function, dice: Dice) -> None:
    """On a `memref.load`, an attribute named `map` means nothing."""
    vector = buffers.vector_argument(out)
    write.store(out, dice, Point(), Cell(vector, ("0",)), write.scalar(out, dice))
    address = f"{vector.name}[{out.constant(1, 'index')}] {{map = affine_map<(d0) -> (0)>}}"
    out.scalars.append(out.value("v", f"memref.load {address} : {vector.type}"))


def _aligned_copy(out: Function, dice: Dice) -> None:
    """A vector load counts on the alignment of a copy, which its source may lack."""
    source, lanes = buffers.vector_argument(out), f"vector<4x{out.element}>"
    aligned = "{alignment = 16 : i64}"
    copy = out.value("tmp", f"memref.alloc() {aligned} : {source.type}")
    out.line(f"memref.copy {source.name}, {copy} : {source.type} to {source.type}")
    address = f"{copy}[{out.constant(0, 'index')}] {aligned} : {source.type}, {lanes}"
    vector = out.value("lanes", f"vector.load {address}")
    out.scalars.append(out.value("v", f"vector.extract {vector}[2] : {out.element} from {lanes}"))


def _copy_if_sizes_agree(out: Function, dice: Dice) -> None:
    """A temporary has the size of its source only where the copy runs."""
    rows = (Range(("0",), (N,), 0, LARGEST_SYMBOL - 1),)
    source = buffers.allocate(out, dice, (LARGEST_SYMBOL,), size="%n")
    nests.produce_part(out, dice, source, rows)
    three = out.value("three", f"arith.select %flag, {out.constant(3, 'index')}, %n : index")
    copy = buffers.allocate(out, dice, (LARGEST_SYMBOL,), size=three)
    size = out.value("len", f"memref.dim {copy.name}, {out.constant(0, 'index')} : {copy.type}")
    with out.region("scf.if " + out.value("fits", f"arith.cmpi eq, {three}, %n : index")):
        write.copy(out, source, copy)
        with write.loops(out, rows) as point:
            value = write.load(out, dice, point, Cell(copy, ("{0}",)))
            write.accumulate(
                out, dice, point, write.any_cell(out, dice, point, writable=True), [value]
            )
    out.scalars.append(write.as_element(out, size))


def _guarded_step(out: Function, dice: Dice) -> None:
    """A counter is the step of an inner loop, and is positive only under the guard."""
    vector = buffers.vector_argument(out)
    zero, stop = out.constant(0, "index"), out.constant(8, "index")
    with write.loops(out, (span(0, 3),)) as point:
        (step,), name = point.names, out.fresh("e", may_number=False)
        guard = "affine.if " + out.file.affine("set", [f"{step} - 1 >= 0"])
        header = f"scf.parallel ({name}) = ({zero}) to ({stop}) step ({step})"
        with out.region(guard), out.region(header):
            value = write.as_element(out, step)
            out.line(f"memref.store {value}, {vector.name}[{name}] : {vector.type}")


def _view_below_its_check(out: Function, dice: Dice) -> None:
    """A view is in bounds only once an assertion has passed."""
    table = nests.produce(out, dice, buffers.allocate(out, dice, (4,)))
    fine = out.value("fine", f"arith.cmpi ult, %n, {out.constant(4, 'index')} : index")
    type_ = memref_type((1,), out.element, "strided<[1], offset: ?>")
    with write.loops(out, box((4,))) as point:
        out.line(f'cf.assert {fine}, "out of range"')
        view = out.value(
            "cell", f"memref.subview {table.name}[%n] [1] [1] : {table.type} to {type_}"
        )
        value = out.value("v", f"affine.load {view}[0] : {type_}")
        write.accumulate(out, dice, point, write.any_cell(out, dice, point, writable=True), [value])


def uncovered_attribute(out: Function, dice: Dice) -> None:
    kinds = (_unsigned_loop, _stray_map, _aligned_copy, _copy_if_sizes_agree, _guarded_step)
    dice.pick((*kinds, _view_below_its_check))(out, dice)
