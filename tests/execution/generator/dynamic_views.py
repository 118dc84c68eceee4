"""Views whose sizes and offsets are known only when the program runs."""

from dataclasses import replace

from tests.execution.generator import buffers, nests
from tests.execution.generator import statements as write
from tests.execution.generator.recipes import Dice
from tests.execution.generator.spaces import N, Range, Space, Subscripts, identity, span
from tests.execution.generator.statements import Cell, Point
from tests.execution.generator.writer import Buffer, Function
from tests.execution.interface import LARGEST_SYMBOL, memref_type

_COLUMNS = 2


def _up_to(stop: str, largest: int) -> Range:
    return Range(("0",), (stop,), 0, largest - 1)


def _rows(out: Function, dice: Dice, table: Buffer) -> Range:
    """The table has %n rows, which a loop may also learn from `memref.dim`."""
    if not dice.chance(0.5):
        return _up_to(N, LARGEST_SYMBOL)
    axis = out.constant(0, "index")
    length = out.value("len", f"memref.dim {table.name}, {axis} : {table.type}")
    return _up_to(f"symbol({length})", LARGEST_SYMBOL)


def _view(out: Function, source: Buffer, op: str, shape: tuple, layout: str = "") -> Buffer:
    """`op` is all the text before the type of the result."""
    type_ = memref_type(shape, out.element, layout)
    return replace(source, name=out.value("view", f"memref.{op} {type_}"), type=type_)


def _collapsed(out: Function, table: Buffer) -> Buffer:
    return _view(out, table, f"collapse_shape {table.name} [[0, 1]] : {table.type} into", ("?",))


def _any_view(out: Function, dice: Dice, table: Buffer) -> tuple[Buffer, Space, Subscripts]:
    """A view of the table, with a space and subscripts that stay inside it."""
    rows, columns = _rows(out, dice, table), span(0, _COLUMNS)
    match dice.pick(("collapse", "collapse by rows", "expand", "regroup", "column", "tail")):
        case "collapse":
            cells = _up_to(f"{N} * {_COLUMNS}", _COLUMNS * LARGEST_SYMBOL)
            return _collapsed(out, table), (cells,), identity(1)
        case "collapse by rows":
            return _collapsed(out, table), (rows, columns), (f"{{0}} * {_COLUMNS} + {{1}}",)
        case "expand":
            groups = f"[[0, 1], [2]] output_shape [1, %n, {_COLUMNS}]"
            op = f"expand_shape {table.name} {groups} : {table.type} into"
            return _view(out, table, op, (1, "?", _COLUMNS)), (rows, columns), ("0", "{0}", "{1}")
        case "regroup":
            flat = _collapsed(out, table)
            groups = f"[[0, 1]] output_shape [{_COLUMNS}, %n]"
            op = f"expand_shape {flat.name} {groups} : {flat.type} into"
            return _view(out, table, op, (_COLUMNS, "?")), (columns, rows), identity(2)
        case "column":
            op = f"subview {table.name}[0, 1] [%n, 1] [1, 1] : {table.type} to"
            layout = f"strided<[{_COLUMNS}], offset: 1>"
            return _view(out, table, op, ("?",), layout), (rows,), identity(1)
    start, size = (
        out.value(hint, "affine.apply " + out.file.affine("map", [expression]))
        for hint, expression in (("half", f"{N} floordiv 2"), ("rest", f"{N} ceildiv 2"))
    )
    op = f"subview {table.name}[{start}, 0] [{size}, {_COLUMNS}] [1, 1] : {table.type} to"
    view = _view(out, table, op, ("?", _COLUMNS), f"strided<[{_COLUMNS}, 1], offset: ?>")
    return view, (_up_to(f"symbol({size})", LARGEST_SYMBOL // 2), columns), identity(2)


def through_dynamic_view(out: Function, dice: Dice) -> None:
    """A table of %n rows is written under its own name, and then used through a view."""
    table = buffers.allocate(out, dice, (LARGEST_SYMBOL, _COLUMNS), size="%n")
    whole = nests.produce_part(out, dice, table, (_rows(out, dice, table), span(0, _COLUMNS)))
    view, space, subscripts = _any_view(out, dice, table)
    cell = Cell(view, subscripts)
    if dice.chance(0.4):
        sources = [cell, write.any_cell(out, dice, Point(space))]
        nests.assign(out, dice, space, cell, sources, one_to_one=True)
        nests.consume(out, dice, whole)
    else:
        dice.pick((nests.consume, nests.consume, nests.reduce_by_value))(
            out, dice, replace(view, written=(space, subscripts))
        )
    if dice.chance(0.5):
        out.free(table)
