"""Whole loop nests: element-wise maps, reductions and vector loops."""

from collections.abc import Sequence
from dataclasses import replace

from tests.execution.generator import scf_forms
from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import (
    Space,
    box,
    covering,
    identity,
    space_within,
    span,
)
from tests.execution.generator.statements import Cell, Point
from tests.execution.generator.writer import Buffer, Function


def assign(
    out: Function,
    dice: Dice,
    space: Space,
    target: Cell,
    sources: Sequence[Cell],
    *,
    one_to_one: bool = False,
) -> None:
    """Writes the target at every point. `one_to_one` says that no cell is written twice."""
    race_free = one_to_one and all(
        source == target or not source.buffer.roots & target.buffer.roots for source in sources
    )
    parallel = race_free and dice.chance(0.15 if out.scf_depth is None else 0.4)
    with write.loops(out, space, parallel=parallel) as point:
        values = [write.load(out, dice, point, source) for source in sources]
        if not values or (out.scalars and dice.chance(0.4)):
            values.append(write.scalar(out, dice))
        if dice.chance(0.12):
            with out.region(write.guard(out, dice, point)):
                write.store(out, dice, point, target, write.combine(out, dice, values))
            with out.region("else"):
                write.store(out, dice, point, target, values[-1])
        else:
            result = write.combine(out, dice, values) if sources else values[0]
            write.store(out, dice, point, target, result)
        if parallel:
            return
        match dice.weighted({"nothing": 26, "store": 3, "reuse": 2, "call": 1}):
            case "store":
                other = write.any_cell(out, dice, point, writable=True)
                write.store(out, dice, point, other, values[0])
            case "reuse":
                write.reuse(out, dice, point)
            case "call":
                write.record(out, values[0])


def _inputs(out: Function, dice: Dice, space: Space, counts: Sequence[int]) -> list[Cell]:
    return [write.any_cell(out, dice, Point(space)) for _ in range(dice.pick(counts))]


def produce(out: Function, dice: Dice, buffer: Buffer) -> Buffer:
    """Writes all of a new buffer and makes it readable."""
    space, subscripts = covering(dice, buffer.shape)
    sources = _inputs(out, dice, space, (1, 1, 1, 2, 0))
    assign(out, dice, space, Cell(buffer, subscripts), sources, one_to_one=True)
    out.buffers.append(buffer)
    return buffer


def produce_part(out: Function, dice: Dice, buffer: Buffer, space: Space) -> Buffer:
    target = Cell(buffer, identity(len(space)))
    assign(out, dice, space, target, _inputs(out, dice, space, (1, 1, 2)), one_to_one=True)
    return replace(buffer, written=(space, target.subscripts))


def reads_of(dice: Dice, source: Buffer) -> tuple[Space, list[Cell]]:
    """A space, and cells of the source that are written throughout it."""
    if source.written:
        return source.written[0], [Cell(source, source.written[1])]
    match dice.weighted({"own shape": 10, "stencil": 3, "extra loop": 2, "other shape": 1}):
        case "stencil":
            space = (span(1, source.shape[0] - 1), *box(source.shape[1:]))
            rest = identity(len(space))[1:]
            firsts = dice.pick((("{0} - 1", "{0}"), ("{0}", "{0} + 1"), ("{0} - 1", "{0} + 1")))
            return space, [Cell(source, (first, *rest)) for first in firsts]
        case "extra loop":
            space = space_within(dice, (*source.shape, 4)[:3], 0.15)
        case "other shape":
            space = space_within(dice, dice.pick(((6,), (12,), (3, 4), (6, 2))), 0.15)
        case _:
            space = space_within(dice, source.shape, 0.15)
    return space, [write.cell_of(dice, Point(space), source, 0.2)]


def consume(out: Function, dice: Dice, source: Buffer, target: Buffer | None = None) -> None:
    space, sources = reads_of(dice, source)
    others = [b for b in write.whole_buffers(out, writable=True) if b != source]
    target = target or write.pick_buffer(dice, others or [source], len(space))
    cell = write.cell_of(dice, Point(space), target, 0.15)
    one_to_one = cell.subscripts == identity(len(space))
    if dice.chance(0.2 if one_to_one else 0.7):
        sources.insert(0, cell)
    sources += _inputs(out, dice, space, (0, 0, 0, 1))
    assign(out, dice, space, cell, sources, one_to_one=one_to_one)


def update(out: Function, dice: Dice, buffer: Buffer) -> None:
    """An in-place update or a recurrence."""
    space = space_within(dice, buffer.shape)
    target = source = Cell(buffer, identity(len(space)))
    if dice.chance(0.4):
        space = (span(1, buffer.shape[0]), *space[1:])
        source = Cell(buffer, ("{0} - 1", *target.subscripts[1:]))
    sources = [source, *_inputs(out, dice, space, (0, 1))]
    assign(out, dice, space, target, sources, one_to_one=True)


def reduce_in_memory(out: Function, dice: Dice, buffer: Buffer) -> None:
    space = (*box(buffer.shape), *space_within(dice, (6,)))[:3]
    target = Cell(buffer, identity(len(buffer.shape)))
    assign(out, dice, space, target, [target, *_inputs(out, dice, space, (1, 2))])


def _fold(out: Function, dice: Dice, outer: Point, space: Space, cells: list[Cell], start: str):
    """Carries a value through the loops of the space that the point is not yet in."""
    if len(outer.space) == len(space):
        values = [write.load(out, dice, outer, cell) for cell in cells]
        return write.combine(out, dice, [start, *values])
    result = out.fresh("sum")
    with out.scope():
        carried = out.fresh("acc", may_number=False)
        arguments = f"iter_args({carried} = {start}) -> ({out.element})"
        header, point = write.for_header(out, outer, space[len(outer.space)], arguments)
        with out.region(f"{result} = {header}"):
            value = _fold(out, dice, point, space, cells, carried)
            out.yield_(value, out.element)
    return result


def _parallel_sum(out: Function, dice: Dice, space: Space, cell: Cell) -> str:
    total = out.fresh("sum")
    with out.scope():
        if write.is_scf(out, Point()):
            start = dice.pick((out.constant(0, "i32", "zero"), write.scalar(out, dice)))
            header, point = write.parallel_header(out, Point(), space)
            with out.region(f"{total} = {header} init ({start}) -> i32"):
                combiner = dice.pick(("addi", "addi", "muli", "maxsi", "minui", "ori", "xori"))
                scf_forms.reduce(out, write.load(out, dice, point, cell), combiner)
        else:
            header, point = write.parallel_header(out, Point(), space)
            with out.region(f'{total} = {header} reduce ("addi") -> (i32)'):
                out.yield_(write.load(out, dice, point, cell), "i32")
    return total


def reduce_by_value(out: Function, dice: Dice, source: Buffer) -> None:
    space, cells = reads_of(dice, source)
    if len(space) > 1 and dice.chance(0.5):
        with write.loops(out, space[:1]) as point:
            total = _fold(out, dice, point, space, cells, write.scalar(out, dice))
            write.store(out, dice, point, write.any_cell(out, dice, point, writable=True), total)
        return
    is_scf = write.is_scf(out, Point())
    # Only integers give the same bits in any order.
    if len(space) == 1 and out.element == "i32" and dice.chance(0.7 if is_scf else 0.4):
        total = _parallel_sum(out, dice, space, cells[0])
    else:
        total = _fold(out, dice, Point(), space, cells, write.scalar(out, dice))
    out.scalars.append(total)
    if dice.chance(0.7):
        cell = write.any_cell(out, dice, Point(), writable=True)
        write.accumulate(out, dice, Point(), cell, [total])


def has_vectors(buffer: Buffer) -> bool:
    return "strided" not in buffer.type and buffer.shape[-1] >= 4


def vector_loop(out: Function, dice: Dice, buffer: Buffer) -> None:
    """Vector and scalar accesses of several widths that overlap wholly, partly or not at all."""
    room = buffer.shape[-1] - 4
    space = (span(0, max(room - 1, 1), dice.pick((4, 2, 1))),)
    others = [
        other
        for other in write.whole_buffers(out, writable=True)
        if has_vectors(other) and other.shape[-1] >= buffer.shape[-1]
    ]
    prefix = "affine.vector_" if out.scf_depth is None else "vector."
    with write.loops(out, space) as point:

        def access(memref: Buffer, width: int, shift: int) -> str:
            last = f"{point.names[0]} + {shift}" if shift else point.names[0]
            indices = ["1"] * (len(memref.shape) - 1) + [last]
            if out.scf_depth is not None:
                indices = [scf_forms.computed(out, index) for index in indices]
            indices = ", ".join(indices)
            return f"{memref.name}[{indices}] : {memref.type}, vector<{width}x{out.element}>"

        def copy(source: Buffer, target: Buffer, width: int, shifts: tuple[int, int]) -> None:
            lanes = out.value("lanes", f"{prefix}load {access(source, width, shifts[0])}")
            op = "addi" if out.element == "i32" else "addf"
            twice = out.value(
                "twice", f"arith.{op} {lanes}, {lanes} : vector<{width}x{out.element}>"
            )
            out.line(f"{prefix}store {twice}, {access(target, width, shifts[1])}")

        width, shift = dice.pick((4, 2)), dice.below(min(room, 2) + 1)
        copy(dice.pick(others), buffer, width, (0, 0))
        match dice.pick(("nothing", "lane", "vector", "vector")):
            case "lane":
                lane = ("1",) * (len(buffer.shape) - 1) + (f"{{0}} + {dice.below(4)}",)
                write.store(out, dice, point, Cell(buffer, lane), write.scalar(out, dice))
            case "vector":
                copy(dice.pick(others), buffer, dice.pick((2, 4)), (0, shift))
        if dice.chance(0.7):
            copy(buffer, dice.pick(others), dice.pick((width, width, 2)), (0, shift))
