"""Loops, accesses and arithmetic, and the short patterns that go in a loop's body."""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from tests.execution.generator import scf_forms
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import Range, Space, Subscripts, condition, subscripts_into
from tests.execution.generator.writer import Buffer, Function
from tests.execution.interface import RECORD


@dataclass(frozen=True)
class Point:
    """A place in a nest: its space and the names of its induction variables."""

    space: Space = ()
    names: tuple[str, ...] = ()

    def spell(self, templates: Sequence[str]) -> list[str]:
        return [template.format(*self.names) for template in templates]


@dataclass(frozen=True)
class Cell:
    buffer: Buffer
    subscripts: Subscripts


def _bound(out: Function, expressions: list[str], keyword: str) -> str:
    if len(expressions) > 1:
        return f"{keyword} {out.file.affine('map', expressions)}"
    if simple := re.fullmatch(r"(\d+)|symbol\((%\w+)\)", expressions[0]):
        return simple[1] or simple[2]
    return out.file.affine("map", expressions)


def is_scf(out: Function, outer: Point) -> bool:
    """Whether a loop at this point belongs to the scf dialect."""
    return out.scf_depth is not None and len(outer.names) >= out.scf_depth


def _spelled(outer: Point, loop: Range) -> Range:
    return replace(loop, lower=outer.spell(loop.lower), upper=outer.spell(loop.upper))


def for_header(out: Function, outer: Point, loop: Range, carried: str = "") -> tuple[str, Point]:
    """`carried` is the text of the loop's `iter_args` and their types."""
    name = out.fresh("ijkl"[len(outer.names)], may_number=False)
    inner = Point((*outer.space, loop), (*outer.names, name))
    if is_scf(out, outer):
        return scf_forms.for_header(out, name, _spelled(outer, loop), carried), inner
    lower = _bound(out, outer.spell(loop.lower), "max")
    upper = _bound(out, outer.spell(loop.upper), "min")
    step = f" step {loop.step}" if loop.step > 1 else ""
    return f"affine.for {name} = {lower} to {upper}{step} {carried}".rstrip(), inner


def parallel_header(out: Function, outer: Point, loops: Space) -> tuple[str, Point]:
    def bounds(keyword: str, groups: list[Subscripts]) -> str:
        spelled = [(len(group), ", ".join(outer.spell(group))) for group in groups]
        return ", ".join(f"{keyword}({text})" if size > 1 else text for size, text in spelled)

    names = [out.fresh(hint, may_number=False) for hint, _ in zip("pqr", loops, strict=False)]
    inner = Point((*outer.space, *loops), (*outer.names, *names))
    if is_scf(out, outer):
        return scf_forms.parallel_header(out, names, [_spelled(outer, r) for r in loops]), inner
    lower = bounds("max", [loop.lower for loop in loops])
    upper = bounds("min", [loop.upper for loop in loops])
    header = f"affine.parallel ({', '.join(names)}) = ({lower}) to ({upper})"
    if any(loop.step > 1 for loop in loops):
        header += f" step ({', '.join(str(loop.step) for loop in loops)})"
    return header, inner


@contextmanager
def loops(
    out: Function, space: Space, *, parallel: bool = False, inside: Point | None = None
) -> Iterator[Point]:
    point = inside or Point()
    outer = len(point.names)
    with ExitStack() as stack:
        if space:
            stack.enter_context(out.scope())
        if parallel:
            rectangular = not any("{" in "".join(loop.lower + loop.upper) for loop in space)
            header, point = parallel_header(out, point, space if rectangular else space[:1])
            stack.enter_context(out.region(header))
        for loop in space[len(point.names) - outer :]:
            header, point = for_header(out, point, loop)
            stack.enter_context(out.region(header))
        yield point


def guard(out: Function, dice: Dice, point: Point) -> str:
    constraints = point.spell(condition(dice, point.space))
    if out.scf_depth is not None:
        return "scf.if " + scf_forms.condition(out, constraints)
    return "affine.if " + out.file.affine("set", constraints)


def _index(out: Function, expression: str) -> str:
    if out.scf_depth is not None:
        return scf_forms.computed(out, expression)
    if expression.isdigit():
        return out.constant(int(expression), "index")
    if re.fullmatch(r"%\w+", expression):
        return expression
    return out.value("at", "affine.apply " + out.file.affine("map", [expression]))


def _address(out: Function, dice: Dice, point: Point, cell: Cell) -> tuple[str, str]:
    """The dialect of an access, and its text from the memref's name on."""
    spelling = dice.weighted({"inline": 27, "applied": 4, "plain": 1})
    spelling = spelling if out.scf_depth is None else "plain"
    indices = point.spell(cell.subscripts)
    if spelling != "inline":
        indices = [_index(out, index) for index in indices]
    dialect = "memref" if spelling == "plain" else "affine"
    return dialect, f"{cell.buffer.name}[{', '.join(indices)}] : {cell.buffer.type}"


def load(out: Function, dice: Dice, point: Point, cell: Cell) -> str:
    dialect, address = _address(out, dice, point, cell)
    return out.value(dice.pick("vuw"), f"{dialect}.load {address}")


def store(out: Function, dice: Dice, point: Point, cell: Cell, value: str) -> None:
    dialect, address = _address(out, dice, point, cell)
    out.line(f"{dialect}.store {value}, {address}")


def copy(out: Function, source: Buffer, target: Buffer) -> None:
    out.line(f"memref.copy {source.name}, {target.name} : {source.type} to {target.type}")


def as_element(out: Function, index: str) -> str:
    word = out.value("word", f"arith.index_cast {index} : index to i32")
    return word if out.element == "i32" else out.value("real", f"arith.sitofp {word} : i32 to f32")


def combine(out: Function, dice: Dice, values: Sequence[str]) -> str:
    """A value that changes if the operands are swapped or the step is repeated."""
    integer = out.element == "i32"
    times = "muli" if integer else "mulf"
    result = out.value("t", f"arith.{times} {values[0]}, {out.factor} : {out.element}")
    for value in values[1:]:
        op = dice.pick(("addi", "subi", "xori") if integer else ("addf", "subf"))
        result = out.value("s", f"arith.{op} {result}, {value} : {out.element}")
    return result


def scalar(out: Function, dice: Dice) -> str:
    return dice.pick([*out.scalars, out.factor])


def whole_buffers(out: Function, *, writable: bool = False) -> list[Buffer]:
    return [b for b in out.buffers if b.written is None and (b.writable or not writable)]


def pick_buffer(dice: Dice, buffers: Sequence[Buffer], rank: int = 0) -> Buffer:
    """Favours the newest buffer and those of the given rank, so that nests interact."""
    return dice.pick(
        [*buffers, *2 * [b for b in buffers if len(b.shape) == rank], *2 * buffers[-1:]]
    )


def cell_of(dice: Dice, point: Point, buffer: Buffer, twist: float = 0.25) -> Cell:
    return Cell(buffer, subscripts_into(dice, point.space, buffer.shape, twist))


def any_cell(out: Function, dice: Dice, point: Point, *, writable: bool = False) -> Cell:
    buffer = pick_buffer(dice, whole_buffers(out, writable=writable), len(point.space))
    return cell_of(dice, point, buffer)


def record(out: Function, value: str) -> None:
    out.file.declarations[RECORD] = f"func.func private @{RECORD}({out.element})"
    out.line(f"func.call @{RECORD}({value}) : ({out.element}) -> ()")


def accumulate(out: Function, dice: Dice, point: Point, cell: Cell, values: Sequence[str]) -> None:
    store(out, dice, point, cell, combine(out, dice, [load(out, dice, point, cell), *values]))


def disturb(out: Function, dice: Dice, point: Point, cell: Cell) -> None:
    """Something that may or may not read or write the cell."""
    related = [b for b in whole_buffers(out, writable=True) if b.roots & cell.buffer.roots]
    near = cell_of(dice, point, dice.pick(related), 0.5) if related else cell
    value = scalar(out, dice)
    match dice.pick(("store", "store", "read", "else", "scf", "loop", "call")):
        case "store":
            store(out, dice, point, near, value)
        case "read":
            seen = load(out, dice, point, near)
            accumulate(out, dice, point, any_cell(out, dice, point, writable=True), [seen])
        case "else":
            with out.region(guard(out, dice, point)):
                store(out, dice, point, any_cell(out, dice, point, writable=True), value)
            with out.region("else"):
                store(out, dice, point, near, value)
        case "scf":
            with out.region("scf.if %flag"):
                accumulate(out, dice, point, near, [])
        case "loop":
            with out.scope():
                header, _ = for_header(out, point, Range(("0",), ("symbol(%m)",), 0, 5))
                with out.region(header):
                    accumulate(out, dice, point, near, [])
        case "call":
            record(out, value)


def reuse(out: Function, dice: Dice, point: Point) -> None:
    """Two accesses to one cell, which invite forwarding unless something comes between."""
    cell = any_cell(out, dice, point, writable=True)
    pattern = dice.pick(("store load", "store load", "load load", "store store"))
    first = load(out, dice, point, cell if pattern == "load load" else any_cell(out, dice, point))
    if pattern != "load load":
        store(out, dice, point, cell, combine(out, dice, [first]))
    if dice.chance(0.45):
        disturb(out, dice, point, cell)
    with ExitStack() as stack:
        if dice.chance(0.15):
            stack.enter_context(out.region(guard(out, dice, point)))
        if pattern == "store store":
            store(out, dice, point, cell, first)
        else:
            result = combine(out, dice, [load(out, dice, point, cell), first])
            store(out, dice, point, any_cell(out, dice, point, writable=True), result)
