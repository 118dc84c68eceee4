"""Products, stencils and factorizations that are just large enough for `optimize`'s own plans.

Few of the sizes are multiples of a vector or of a tile, so most loops leave a remainder.
"""

from dataclasses import replace

from tests.execution.generator import buffers
from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import N, Range, box, identity, span
from tests.execution.generator.statements import Cell, Point
from tests.execution.generator.writer import Buffer, Function

ROW, COLUMN, TERM = identity(3)


def _argument_cell(out: Function, name: str, rank: int) -> Cell:
    argument = next(buffer for buffer in out.buffers if buffer.name.startswith(name))
    return Cell(argument, ("{0} mod 6", f"{{{rank - 1}}} mod 5"))


def _table(out: Function, dice: Dice, shape: tuple[int, ...], source: str) -> Buffer:
    """Returns a new buffer in which neighbouring cells hold different values."""
    table = buffers.allocate(out, dice, shape)
    rounding = None if out.element == "i32" else out.constant(0.7, "f32", "inexact")
    with write.loops(out, box(shape)) as point:
        value = write.load(out, dice, point, _argument_cell(out, source, len(shape)))
        for name in point.names:
            value = write.combine(out, dice, [value, write.as_element(out, name)])
        if rounding:  # Only sums that round show in which order their terms came.
            value = out.value("t", f"arith.mulf {value}, {rounding} : f32")
        write.store(out, dice, point, Cell(table, identity(len(shape))), value)
    return table


def _record_all(out: Function, dice: Dice, table: Buffer) -> None:
    """Makes every bit of every cell count."""
    with write.loops(out, box(table.shape)) as point:
        write.record(out, write.load(out, dice, point, Cell(table, identity(len(table.shape)))))


def _operand(out: Function, dice: Dice, axes: dict[str, int], source: str) -> Cell:
    """Takes the extent for each subscript. The buffer may be transposed."""
    subscripts = tuple(axes)[:: dice.pick((1, 1, -1))]
    return Cell(_table(out, dice, tuple(axes[each] for each in subscripts), source), subscripts)


def _range(dice: Dice, extent: int) -> Range:
    """Most are whole. The others start at 1, or have an end that is known only at run time."""
    whole = span(0, extent)
    symbolic = replace(whole, upper=(f"{N} + {extent - 6}",))
    return dice.weighted({whole: 7, span(1, extent): 1, symbolic: 2})


def _with_term(out: Function, dice: Dice, point: Point, total: str, factors: list[Cell]) -> str:
    times, plus = ("muli", "addi") if out.element == "i32" else ("mulf", "addf")
    left, right = (write.load(out, dice, point, cell) for cell in factors)
    term = out.value("p", f"arith.{times} {left}, {right} : {out.element}")
    return out.value("s", f"arith.{plus} {total}, {term} : {out.element}")


def _sum_in_memory(out: Function, dice: Dice, space: list[Range], cells: list[Cell]) -> None:
    target, *factors = cells
    with write.loops(out, tuple(space)) as point:
        total = _with_term(out, dice, point, write.load(out, dice, point, target), factors)
        write.store(out, dice, point, target, total)


def _sum_in_iter_args(out: Function, dice: Dice, space: list[Range], cells: list[Cell]) -> None:
    target, *factors = cells
    with write.loops(out, tuple(space[:2])) as point:
        first = dice.pick((write.load(out, dice, point, target), out.factor))
        result = out.fresh("total")
        with out.scope():
            total = out.fresh("acc", may_number=False)
            carried = f"iter_args({total} = {first}) -> ({out.element})"
            header, inner = write.for_header(out, point, space[2], carried)
            with out.region(f"{result} = {header}"):
                out.yield_(_with_term(out, dice, inner, total, factors), out.element)
        write.store(out, dice, point, target, result)


def contraction(out: Function, dice: Dice) -> None:
    """A sum of products may have a fill of its result before it, and a bias after it."""
    rows, columns = dice.pick((9, 11, 12, 13, 19)), dice.pick((13, 16, 19, 23, 35, 39))
    terms = dice.pick((3, 5, 9, 12, 17))
    kind = dice.weighted({"plain": 6, "window": 2, "triangle": 2})
    space = [_range(dice, extent) for extent in (rows, columns, terms)]
    write_sum = dice.pick((_sum_in_memory, _sum_in_memory, _sum_in_iter_args))
    left = _operand(out, dice, {ROW: rows, TERM: terms}, "%A")
    if kind == "window":
        right = _operand(out, dice, {f"{COLUMN} + {TERM}": columns + terms}, "%B")
    else:
        right = _operand(out, dice, {TERM: terms, COLUMN: columns}, "%B")
    if kind == "triangle":
        space[1] = replace(space[1], lower=(ROW,))
    bias = _operand(out, dice, {COLUMN: columns}, "%A") if dice.chance(0.4) else None
    target = _operand(out, dice, {ROW: rows, COLUMN: columns}, "%B")
    if dice.chance(0.4):
        with write.loops(out, box((rows, columns))) as point:
            write.store(out, dice, point, target, out.factor)
    write_sum(out, dice, space, [target, left, right])
    if bias:
        with write.loops(out, box((rows, columns))) as point:
            _update(out, dice, point, target, [target, bias])
    _record_all(out, dice, target.buffer)


def _update(out: Function, dice: Dice, point: Point, target: Cell, sources: list[Cell]) -> None:
    values = [write.load(out, dice, point, source) for source in sources]
    write.store(out, dice, point, target, write.combine(out, dice, values))


def _sweep(out: Function, dice: Dice, time: Point, source: Buffer, target: Buffer) -> None:
    """Gives each inner cell of the target a value from the source's cell and its neighbours."""
    middle = identity(len(source.shape) + 1)[1:]
    neighbours = [
        Cell(source, (*middle[:axis], middle[axis] + shift, *middle[axis + 1 :]))
        for axis in range(len(middle))
        for shift in (" - 1", " + 1")
    ]
    space = tuple(span(1, extent - 1) for extent in source.shape)
    with write.loops(out, space, inside=time) as point:
        _update(out, dice, point, Cell(target, middle), [Cell(source, middle), *neighbours])


def stencil_in_time(out: Function, dice: Dice) -> None:
    """Each time step sweeps one buffer in place, or sweeps from one to another and back."""
    shape = dice.pick(((53, 27), (41, 38), (83, 17), (2100,)))
    first = _table(out, dice, shape, "%A")
    second = _table(out, dice, shape, "%B") if dice.chance(0.6) else first
    with write.loops(out, (span(0, dice.pick((8, 9, 11))),)) as time:
        _sweep(out, dice, time, first, second)
        if second is not first:
            _sweep(out, dice, time, second, first)
    _record_all(out, dice, first)


def factorization(out: Function, dice: Dice) -> None:
    """A cell takes terms from its row and its column, as in an LU or in shortest paths."""
    side = dice.pick((25, 26, 33))
    table = _table(out, dice, (side, side), "%A")
    whole = span(0, side)
    if dice.chance(0.3):  # The loop over the terms is the outermost.
        subscripts = (COLUMN, TERM), (COLUMN, ROW), (ROW, TERM)
        with write.loops(out, (whole,) * 3) as point:
            cells = [Cell(table, each) for each in subscripts]
            _update(out, dice, point, cells[0], cells)
    else:
        left, right = replace(whole, upper=(ROW,)), replace(whole, lower=(ROW,))
        columns, end = dice.pick(((left, COLUMN), (right, ROW), (whole, ROW)))
        partner = dice.pick(((TERM, COLUMN), (TERM, COLUMN), (COLUMN, TERM)))
        cells = [Cell(table, each) for each in ((ROW, COLUMN), (ROW, TERM), partner)]
        with write.loops(out, (whole, columns)) as outer:
            with write.loops(out, (replace(whole, upper=(end,)),), inside=outer) as point:
                _update(out, dice, point, cells[0], cells)
            if dice.chance(0.6):
                _update(out, dice, outer, cells[0], [cells[0], Cell(table, (COLUMN, COLUMN))])
    _record_all(out, dice, table)
