"""Nests of any form, for the loop transformations: imperfect, guarded and with carried values."""

from dataclasses import replace

from tests.execution.generator import buffers
from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import Range, box, identity, space_within, span
from tests.execution.generator.statements import Cell, Point
from tests.execution.generator.writer import Buffer, Function
from tests.execution.interface import memref_type

_MAX_DEPTH = 3
_MAX_CHOICES = 100  # after which all that is still open ends plainly; proofs grow fast with size
_LARGE = 24  # a square of this side is too large for the smallest cache that can be set


def _next_range(dice: Dice, point: Point, extent: int) -> Range:
    if dice.chance(0.4):
        return span(1, extent - 1)  # which leaves room for neighbours on both sides
    return space_within(dice, (extent,) * (len(point.space) + 1), 0.5)[-1]


def _cell(out: Function, dice: Dice, point: Point, *, writable: bool = False) -> Cell:
    """Often a neighbour of the point, so that dependences have small distances of either sign."""
    buffer = write.pick_buffer(dice, write.whole_buffers(out, writable=writable), len(point.space))
    axes = list(enumerate(point.space))[-len(buffer.shape) :]
    fits = all(loop.high < extent for (_, loop), extent in zip(axes, buffer.shape))
    if len(axes) != len(buffer.shape) or not fits or dice.chance(0.3):
        return write.cell_of(dice, point, buffer, 0.4)
    subscripts = []
    for (axis, loop), extent in zip(axes, buffer.shape):
        shifts = ["", *[" - 1"] * (loop.low > 0), *[" + 1"] * (loop.high + 1 < extent)]
        subscripts.append(f"{{{axis}}}{dice.pick(shifts)}")
    return Cell(buffer, tuple(subscripts))


def _value(out: Function, dice: Dice, point: Point) -> str:
    values = [write.load(out, dice, point, _cell(out, dice, point))]
    match dice.weighted({"nothing": 4, "scalar": 3, "load": 2, "counter": 1}):
        case "scalar":
            values.append(dice.pick([out.factor, *out.scalars[-2:]]))
        case "load":
            values.append(write.load(out, dice, point, _cell(out, dice, point)))
        case "counter":
            values.append(write.as_element(out, dice.pick(point.names)))
    return write.combine(out, dice, values)


def _assign(out: Function, dice: Dice, point: Point, extent: int) -> None:
    value, cell = _value(out, dice, point), _cell(out, dice, point, writable=True)
    if dice.chance(0.4):
        write.accumulate(out, dice, point, cell, [value])
    else:
        write.store(out, dice, point, cell, value)


def _define(out: Function, dice: Dice, point: Point, extent: int) -> None:
    """A value for the statements that follow, those in inner loops included."""
    out.scalars.append(_value(out, dice, point))
    _part(out, dice, point, extent)


def _loop(out: Function, dice: Dice, point: Point, extent: int) -> None:
    with out.scope():
        header, inner = write.for_header(out, point, _next_range(dice, point, extent))
        with out.region(header):
            _body(out, dice, inner, extent)


def _carrying_loop(out: Function, dice: Dice, point: Point, extent: int) -> None:
    """Its yield may also pass a value on unchanged, or hand it to another of the `iter_args`."""
    count, group = dice.pick((1, 1, 2, 3)), out.fresh("last")
    results = [f"{group}#{k}" for k in range(count)] if count > 1 else [group]
    with out.scope():
        loop = _next_range(dice, point, extent)
        carried = [out.fresh("acc", may_number=False) for _ in results]
        inits = ", ".join(f"{name} = {write.scalar(out, dice)}" for name in carried)
        types = ", ".join([out.element] * count)
        declared = f"{group}:{count}" if count > 1 else group
        header, inner = write.for_header(out, point, loop, f"iter_args({inits}) -> ({types})")
        with out.region(f"{declared} = {header}"):
            out.scalars += carried
            if dice.chance(0.6):
                _body(out, dice, inner, extent)
            new = write.combine(out, dice, [dice.pick(carried), _value(out, dice, inner)])
            yielded = [new, *(dice.pick([*carried, *out.scalars[-2:]]) for _ in carried[1:])]
            out.free_pending()
            out.yield_(", ".join(yielded), types)
    out.scalars += results
    write.accumulate(out, dice, point, _cell(out, dice, point, writable=True), results)


def _condition(out: Function, dice: Dice, point: Point) -> str:
    """The header of a branch."""
    if not dice.chance(0.25):
        return write.guard(out, dice, point)
    test = f"arith.cmpi {dice.pick(('slt', 'ne', 'sge'))}, {dice.pick(point.names)}, %m : index"
    return f"scf.if {out.value('is', test)}"


def _branch(out: Function, dice: Dice, point: Point, extent: int) -> None:
    with out.region(_condition(out, dice, point)):
        _part(out, dice, point, extent)
    if dice.chance(0.3):
        with out.region("else"):
            _assign(out, dice, point, extent)


def _choice(out: Function, dice: Dice, point: Point, extent: int) -> None:
    header = _condition(out, dice, point)
    chosen = out.fresh("chosen")
    for opening in (f"{chosen} = {header} -> ({out.element})", "else"):
        with out.region(opening):
            out.yield_(_value(out, dice, point), out.element)
    write.accumulate(out, dice, point, _cell(out, dice, point, writable=True), [chosen])


def _own_buffer(out: Function, dice: Dice, point: Point, extent: int) -> None:
    """A buffer that lives for one iteration."""
    is_on_heap = dice.chance(0.5)
    buffer = buffers.allocate(out, dice, (2,), op="alloc" if is_on_heap else "alloca")
    value = _value(out, dice, point)
    for cell in "01":
        write.store(out, dice, point, Cell(buffer, (cell,)), value)
    out.buffers.append(buffer)
    out.to_free += [buffer] * is_on_heap
    _part(out, dice, point, extent)
    seen = write.load(out, dice, point, write.cell_of(dice, point, buffer))
    write.accumulate(out, dice, point, _cell(out, dice, point, writable=True), [seen])


def _moving_view(out: Function, dice: Dice, point: Point, extent: int) -> None:
    """A view of the row that a counter picks."""
    tables = [b for b in write.whole_buffers(out) if b.is_plain and b.shape == (extent, extent)]
    if tables:
        table, row = dice.pick(tables), dice.pick(point.names)
        type_ = memref_type((extent,), out.element, "strided<[1], offset: ?>")
        window = f"{table.name}[{row}, 0] [1, {extent}] [1, 1]"
        name = out.value("row", f"memref.subview {window} : {table.type} to {type_}")
        out.buffers.append(replace(table, name=name, shape=(extent,), type=type_))
    _part(out, dice, point, extent)


def _call(out: Function, dice: Dice, point: Point, extent: int) -> None:
    write.record(out, _value(out, dice, point))


_FLAT_PARTS = {
    _assign: 10,
    _define: 3,
    _branch: 3,
    _choice: 1,
    _own_buffer: 1,
    _moving_view: 1,
    _call: 1,
}


def _part(out: Function, dice: Dice, point: Point, extent: int) -> None:
    room = _MAX_DEPTH - len(point.space)
    loops = {_loop: 4 * room**2, _carrying_loop: 2 * room}
    # An allocation in each of many iterations would exhaust the runtime's arena.
    few_allocations = {_own_buffer: 0} if extent == _LARGE else {}
    dice.weighted(_FLAT_PARTS | loops | few_allocations)(out, dice, point, extent)


def _body(out: Function, dice: Dice, point: Point, extent: int) -> None:
    if len(point.space) < _MAX_DEPTH and dice.chance(0.55 / len(point.space)):
        _loop(out, dice, point, extent)
        return
    for _ in range(dice.pick((1, 2, 2, 3))):
        _part(out, dice, point, extent)


def _shortened(dice: Dice) -> Dice:
    return Dice(dice.take(_MAX_CHOICES))


def free_nest(out: Function, dice: Dice) -> None:
    (_carrying_loop if dice.chance(0.15) else _loop)(out, _shortened(dice), Point(), 6)


def large_nest(out: Function, dice: Dice) -> None:
    """On buffers of its own, which are large enough for the order of its loops to matter."""
    shape, tables = (_LARGE, _LARGE), list[Buffer]()
    for source in ("%A", "%B"):
        tables.append(buffers.allocate(out, dice, shape))
        argument = next(buffer for buffer in out.buffers if buffer.name.startswith(source))
        with write.loops(out, box(shape)) as point:
            value = write.load(out, dice, point, Cell(argument, ("{0} mod 6", "{1} floordiv 4")))
            counters = [write.as_element(out, name) for name in point.names]
            value = write.combine(
                out, dice, [write.combine(out, dice, [value, counters[0]]), *counters[1:]]
            )
            write.store(
                out, dice, point, Cell(tables[-1], identity(2)[:: dice.pick((1, -1))]), value
            )
    with out.scope():
        out.buffers = list(tables)
        _loop(out, _shortened(dice), Point(), _LARGE)
    for table in tables:
        with write.loops(out, box(shape)) as point:
            value = write.load(out, dice, point, Cell(table, identity(2)[:: dice.pick((1, -1))]))
            write.accumulate(out, dice, point, Cell(argument, ("{0} mod 6", "{1} mod 6")), [value])
