"""Steps with what lowering leaves behind: views, pools, copies, constants and scratch cells."""

import struct
from dataclasses import replace
from math import prod

from tests.execution.generator import buffers, nests, steps, views
from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import box, identity, space_within, span
from tests.execution.generator.statements import Cell, Point
from tests.execution.generator.writer import Buffer, Function
from tests.execution.interface import memref_type


def through_view(out: Function, dice: Dice) -> None:
    """A temporary is written under one name and read under another."""
    buffer = buffers.allocate(out, dice, buffers.any_shape(dice))
    early = views.any_view(out, dice, buffer) if dice.chance(0.5) else None
    if early and prod(early.shape) == prod(buffer.shape) and dice.chance(0.6):
        nests.produce(out, dice, early)
        out.buffers.append(buffer)
    else:
        nests.produce(out, dice, buffer)
        out.buffers.append(early or views.any_view(out, dice, buffer))
    read = out.buffers[-1]
    if dice.chance(0.25):
        steps.interlude(out, dice, buffer)
    if dice.chance(0.25):
        with write.loops(out, box((2,) * dice.below(2))) as point:
            write.accumulate(out, dice, point, write.cell_of(dice, point, buffer), [])
            seen = write.load(out, dice, point, write.cell_of(dice, point, read))
            write.accumulate(out, dice, point, write.cell_of(dice, point, buffer), [seen])
    if dice.chance(0.9):
        steps.use(out, dice, read)
    if dice.chance(0.5):
        out.free(buffer)


def through_pool(out: Function, dice: Dice) -> None:
    """Two temporaries share one block of bytes: apart, overlapping, or in the same place."""
    shape = dice.pick(((8,), (8,), (4, 6)))
    cells = prod(shape)
    pool = views.pool(out, 2 * cells + 4)
    first = nests.produce(out, dice, views.carve(out, pool, 0, shape))
    second = views.carve(out, pool, dice.pick((cells, cells, cells + 4, cells - 2, 0)), shape)
    if dice.chance(0.25):
        other = dice.pick(("i64", "i16", "f32" if out.element == "i32" else "i32"))
        foreign = views.carve(out, pool, 2, (2,), other)
        value = out.constant(1.5 if other == "f32" else 16320, other, "bits")
        out.line(f"affine.store {value}, {foreign.name}[1] : {foreign.type}")
    cell = identity(len(shape))
    nests.assign(out, dice, box(shape), Cell(second, cell), [Cell(first, cell)])
    out.buffers.append(second)
    steps.use(out, dice, dice.pick((second, second, first)))
    if dice.chance(0.5):
        out.free(pool)


def _meddle(out: Function, dice: Dice, *subjects: Buffer) -> None:
    if dice.chance(0.35):
        steps.interlude(out, dice, dice.pick(subjects))


def through_copy(out: Function, dice: Dice) -> None:
    """A temporary is filled by a copy, emptied by one, or both."""
    home = steps.any_writable(out, dice)
    if home.is_plain and dice.chance(0.25):
        home = views.any_view(out, dice, home)
    if "#" in home.type or "affine_map" in home.type or "?x" in home.type:
        home = out.buffers[0]
    temporary = buffers.allocate(out, dice, home.shape, op=dice.pick(("alloc", "alloc", "alloca")))
    kind = dice.pick(("in", "in", "out", "out", "both", "cell"))
    if kind == "out":
        _meddle(out, dice, home)
        nests.produce(out, dice, temporary)
    else:
        write.copy(out, home, temporary)
        out.buffers.append(temporary)
    _meddle(out, dice, home, temporary)
    if kind == "both":
        nests.update(out, dice, temporary)
    if kind in ("out", "both"):
        write.copy(out, temporary, home)
        _meddle(out, dice, home, temporary)
    if kind == "cell":
        out.scalars.append(write.load(out, dice, Point(), write.cell_of(dice, Point(), temporary)))
        nests.update(out, dice, temporary)
    if kind in ("in", "cell") or dice.chance(0.2):
        steps.use(out, dice, temporary)
    if dice.chance(0.7):
        out.buffers = [buffer for buffer in out.buffers if not buffer.roots & temporary.roots]


def copied_reshape(out: Function, dice: Dice) -> None:
    """A copy fills or empties a temporary through a reshape of it."""
    temporary = buffers.allocate(out, dice, dice.pick(((3, 4), (2, 6), (16, 4), (4, 3))))
    is_output = dice.chance(0.6)
    if is_output:
        nests.produce(out, dice, temporary)
    view = views.reshaped(out, dice, temporary)
    twins = [b for b in write.whole_buffers(out, writable=True) if b.type == view.type]
    if not is_output and not twins:
        nests.produce(out, dice, temporary)
    elif not is_output:
        write.copy(out, dice.pick(twins), view)
        out.buffers.append(temporary)
    _meddle(out, dice, temporary, *twins)
    if is_output and twins:
        write.copy(out, view, dice.pick(twins))
    if not is_output or dice.chance(0.3):
        steps.use(out, dice, temporary)
    out.free(temporary)


def _initializer(dice: Dice, shape: tuple[int, ...], element: str) -> str:
    numbers = [7 * cell % 11 - 3 for cell in range(prod(shape))]
    kind = dice.pick(("splat", "list", "list", "hex"))
    if kind == "hex":
        packed = struct.pack(f"<{len(numbers)}{'i' if element == 'i32' else 'f'}", *numbers)
        return f'"0x{packed.hex().upper()}"'
    items = [f"{number}{'' if element == 'i32' else '.25'}" for number in numbers]
    for extent in () if kind == "splat" else reversed(shape):
        items = [f"[{', '.join(items[at : at + extent])}]" for at in range(0, len(items), extent)]
    return items[0]


def constant_table(out: Function, dice: Dice) -> None:
    """Loads from a global that has initial values, and is usually a constant."""
    shape, is_constant = buffers.any_shape(dice), dice.chance(0.85)
    symbol, type_ = f"table{next(out.file.serial)}", memref_type(shape, out.element)
    header = f'memref.global "private" {"constant " * is_constant}@{symbol} : {type_}'
    out.file.declarations[symbol] = f"{header} = dense<{_initializer(dice, shape, out.element)}>"
    name = out.value("g", f"memref.get_global @{symbol} : {type_}")
    table = Buffer(name, shape, type_, buffers.new_root(out), writable=not is_constant)
    read = views.any_view(out, dice, table) if dice.chance(0.4) else table
    with write.loops(out, space_within(dice, read.shape[: dice.below(3)])) as point:
        cells = [write.cell_of(dice, place, read) for place in (Point(), point)]
        values = [write.load(out, dice, point, cell) for cell in cells]
        write.accumulate(out, dice, point, write.any_cell(out, dice, point, writable=True), values)
    if not is_constant:
        nests.update(out, dice, table)


def scratch_cell(out: Function, dice: Dice) -> None:
    """Each iteration overwrites a small buffer before it reads it, or narrowly fails to."""
    shape = dice.pick(((), (), (2,)))
    scratch = buffers.allocate(out, dice, shape, op=dice.pick(("alloca", "alloc")))
    cell = Cell(scratch, ("1",) * len(shape))
    flaw = dice.weighted({"none": 5, "guarded": 1, "read after": 1, "read first": 1})
    if flaw != "none":
        write.store(out, dice, Point(), cell, out.factor)
    with write.loops(out, space_within(dice, (6,))) as point:
        value = write.load(out, dice, point, write.any_cell(out, dice, point))
        if flaw == "guarded":
            with out.region(write.guard(out, dice, point)):
                write.store(out, dice, point, cell, value)
        elif flaw != "read first":
            write.store(out, dice, point, cell, value)
        with out.scope():
            header, inner = write.for_header(out, point, span(0, 3))
            with out.region(header):
                write.accumulate(out, dice, inner, cell, [value])
        target = write.any_cell(out, dice, point, writable=True)
        write.store(out, dice, point, target, write.load(out, dice, point, cell))
    if flaw == "read after":
        out.scalars.append(write.load(out, dice, Point(), cell))


def part_read(out: Function, dice: Dice) -> None:
    """A consumer reads one column, one row, the diagonal or a corner of what was produced."""
    table = nests.produce(out, dice, buffers.allocate(out, dice, (6, 6)))
    space, subscripts = dice.pick(
        (
            (box((6,)), ("{0}", "2")),
            (box((6,)), ("4", "{0}")),
            (box((6,)), ("{0}", "{0}")),
            (box((6, 2)), ("{0}", "{1} * 2 + 1")),
            ((span(1, 4), span(0, 3)), identity(2)),
        )
    )
    out.buffers.remove(table)
    nests.consume(out, dice, replace(table, written=(space, subscripts)))
    if dice.chance(0.2):
        out.buffers.append(table)
        nests.consume(out, dice, table)
