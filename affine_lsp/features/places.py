"""Finds the ops that a cursor or a selection means."""

from collections.abc import Iterator

from affine_lsp.ir.document import Document, editable
from affine_lsp.ir.ops import LoopData, Op, Source
from affine_lsp.syntax.lines import line_end, line_start
from affine_lsp.syntax.tree import Unit


def unit_from(document: Document, offset: int) -> Unit | None:
    """Returns the first that ends after `offset`, leaving functions and modules aside."""
    while offset < len(document.text):
        body = document.tree.body_at(offset)
        index = max(body.index_at(offset), 0)
        unit = next((unit for unit in body.units[index : index + 2] if unit.end > offset), None)
        if unit and not unit.inner:
            return unit
        if unit and unit.inner and offset < unit.inner.start:
            offset = unit.inner.start
        else:
            offset = max(unit.end if unit else body.end + (body.owner is not None), offset + 1)
    return None


def ops_in(document: Document, start: int, end: int) -> Iterator[Op]:
    """Yields those whose name lies in the range."""
    offset = start
    while (unit := unit_from(document, offset)) and unit.start <= end:
        top, offset = document.op(unit), unit.end
        yield from (op for op in (top.walk() if top else ()) if op.name_span.touches(start, end))


def ops_starting_on(document: Source, line: int) -> list[Op]:
    """Returns those whose name or first result stands on the line, which counts from 1."""
    if not 1 <= line <= len(document.lines.starts):
        return []
    start = document.lines.starts[line - 1]
    end = line_end(document.text, start).start
    first = document.op_at(end - len(document.text[start:end].lstrip()))
    leading = [first] if first and start <= first.start else []
    return list(dict.fromkeys([*leading, *ops_in(editable(document), start, end)]))


def loop_on_line(document: Source, line: int) -> Op | None:
    return next(
        (op for op in ops_starting_on(document, line) if isinstance(op.data, LoopData)), None
    )


def op_on_line(document: Document, offset: int) -> Op | None:
    """Returns the op under the cursor, or beside it.

    An op with a body counts only by its header.
    """
    text = document.text
    start, end = line_start(text, offset), line_end(text, offset).start
    op = document.op_at(offset)
    if op and (not op.regions or op.start >= start):
        return op
    first = end - len(text[start:end].lstrip())
    if (beside := document.op_at(first)) and beside.start == first:
        return beside
    is_in_header = op and offset <= document.statement_of(op).regions[0].start
    return op if is_in_header else None
