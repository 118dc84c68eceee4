"""Loads from a constant global, at a place whose element is known."""

from dataclasses import dataclass

from affine_lsp.editing.dense import element_literal
from affine_lsp.editing.era import era_of
from affine_lsp.editing.loops import form_of
from affine_lsp.editing.whitespace import comments_in, insertion_before
from affine_lsp.ir.memo import memoized
from affine_lsp.ir.memory.access import Access
from affine_lsp.ir.memory.assumptions import NO_ASSUMPTIONS, Assumptions
from affine_lsp.ir.memory.buffers import roots_of
from affine_lsp.ir.ops import Declaration, Op
from affine_lsp.ir.reading.generic_forms import attribute_spans
from affine_lsp.ir.types import BOOLEAN, MemRef, Scalar, Vector
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.syntax.spans import Span, Splice

_MAX_SPLAT_LENGTH = 10_000  # characters of a global; a longer one is read only for a known cell


@dataclass(frozen=True, slots=True)
class ConstantLoad:
    load: Access
    table: Op  # the global
    literal: str
    assumptions: Assumptions = NO_ASSUMPTIONS


@memoized
def _initializer_offset(table: Op) -> int | None:
    form = form_of(table)
    if table.is_generic:
        span = attribute_spans(form).get("initial_value")
    else:
        node = form.root.optional("initializer")
        span = form.span(node) if node else None
    return span.start - table.start if span else None


def _position(load: Access, table: Op, kind: MemRef) -> int | None:
    """In row-major order, if the load always reads one element."""
    cell = load.only_cell if load.buffer.source is table and not load.lanes else None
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
    is_vector = isinstance(moved, Vector) and moved.element == element
    # `arith.constant` has no signed or unsigned integers.
    if not isinstance(element, Scalar) or element.name.startswith(("si", "ui")):
        return None
    position = _position(load, table, kind)
    is_large = position is None and table.end - table.start > _MAX_SPLAT_LENGTH
    if is_large or not (moved == element or is_vector) or has_problems(table):
        return None
    if (offset := _initializer_offset(table)) is None:
        return None
    literal = element_literal(table.scope.document.text, table.start + offset, element, position)
    if literal and element == BOOLEAN:
        literal = "false" if literal in ("0", "false") else "true"
    return f"dense<{literal}>" if literal and is_vector else literal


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
    """The result keeps its name and its location."""
    op, kind = constant.load.op, constant.load.moved_type
    assert kind
    text, tokens = op.scope.document.text, form_of(op).tokens
    replaced = Span(op.name_span.start, tokens.ends[-2] if tokens.kinds[-1] == "LOC" else op.end)
    typed = constant.literal + f" : {kind.text}" * (kind != BOOLEAN)
    splices = [Splice(*replaced, f"{era_of(op).spell('arith.constant')} {typed}")]
    if comments := comments_in(text, replaced):
        splices.append(insertion_before(text, op.span, comments))
    return splices
