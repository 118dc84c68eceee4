"""Loads from a constant global, at a place whose element is known."""

from dataclasses import dataclass

from affine_lsp.editing.era import era_of
from affine_lsp.editing.loops import form_of
from affine_lsp.editing.whitespace import comments_in, insertion_before
from affine_lsp.ir.constants import elements_of
from affine_lsp.ir.coverage import WHOLE_BYTE_LANES
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS, Assumptions
from affine_lsp.ir.memory.buffers import roots_of
from affine_lsp.ir.ops import Declaration, Op
from affine_lsp.ir.types import BOOLEAN, MemRef, Scalar, Vector
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.syntax.spans import Span, Splice

_MAX_SPLAT_LENGTH = 10_000  # A global of more characters is read only for a known cell.


@dataclass(frozen=True, slots=True)
class ConstantLoad:
    load: Access
    table: Op  # This is the global.
    literal: str
    assumptions: Assumptions = NO_ASSUMPTIONS


def _position(load: Access, table: Op, kind: MemRef) -> int | None:
    """Returns the row-major place of the element that the load reads, if that never changes."""
    is_single = load.buffer.source is table and load.moved_type == kind.element
    cell = load.only_cell if is_single else None
    if cell is None or kind.layout is not None or len(cell) != len(kind.shape or ()):
        return None
    position = 0
    for index, extent in zip(cell, kind.shape or ()):
        if not 0 <= index < (extent or 0):
            return None
        position = position * (extent or 0) + index
    return position


def _literal(load: Access, table: Op, kind: MemRef) -> str | None:
    element, moved = kind.element, load.moved_type
    # `arith.constant` has no signed or unsigned integers.
    if not isinstance(element, Scalar) or element.name.startswith(("si", "ui")):
        return None
    position = _position(load, table, kind)
    is_large = position is None and table.end - table.start > _MAX_SPLAT_LENGTH
    if is_large or has_problems(table) or (elements := elements_of(table)) is None:
        return None
    value = elements.splat if position is None else elements.at(position)
    if value and moved == element:
        return value.literal
    is_vector = isinstance(moved, Vector) and moved.element == element
    if value and moved and is_vector and WHOLE_BYTE_LANES.covers(moved):
        return f"dense<{value.literal}>"
    return None


def constant_load(load: Access) -> ConstantLoad | None:
    roots = roots_of(load.buffer)
    table = next(iter(roots)).source if len(roots) == 1 else None
    if not isinstance(table, Op) or not isinstance(table.data, Declaration):
        return None
    if not table.data.is_constant or not isinstance(table.data.type, MemRef):
        return None
    literal = _literal(load, table, table.data.type)
    return ConstantLoad(load, table, literal) if literal else None


def folding(constant: ConstantLoad) -> list[Splice]:
    """Replaces the load by a constant, which keeps its name and its location."""
    op, kind = constant.load.op, constant.load.moved_type
    assert kind
    text, tokens = op.scope.document.text, form_of(op).tokens
    replaced = Span(op.name_span.start, tokens.ends[-2] if tokens.kinds[-1] == "LOC" else op.end)
    typed = constant.literal + f" : {kind.text}" * (kind != BOOLEAN)
    splices = [Splice(*replaced, f"{era_of(op).spell('arith.constant')} {typed}")]
    if comments := comments_in(text, replaced):
        splices.append(insertion_before(text, op.span, comments))
    return splices
