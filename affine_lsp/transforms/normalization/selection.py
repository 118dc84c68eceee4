"""Finds the slots that a cursor or a selection points at."""

from collections.abc import Iterator

from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.syntax.lines import line_end, line_start
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.tree import Body, Unit
from affine_lsp.transforms.normalization.shapes import has_layout
from affine_lsp.transforms.normalization.slots import Slot, slot_of, slots_in_header
from affine_lsp.transforms.normalization.tracing import type_of
from affine_lsp.transforms.normalization.verdicts import report_on


def slots_in_range(document: Document, start: int, end: int) -> Iterator[Slot]:
    """Yields the memref under the cursor, or else those of the ops on the selected lines."""
    value = document.value_at(start)
    slot = slot_of(value) if value and document.value_at(end) is value else None
    if slot and has_layout(type_of(slot)) and "\n" not in document.text[start:end]:
        yield slot
        return
    for op in ops_on_lines(document, start, end):
        yield from slots_in_header(op)
        yield from filter(None, (slot_of(use.value) for use in op.uses))
        yield from (found[0].slot for found in report_on(op.top).blockers.get(op, ()))


def ops_on_lines(document: Document, start: int, end: int) -> Iterator[Op]:
    """Yields the ops that have text of their own, outside their regions, on the selected lines."""
    first = line_start(document.text, start)
    last = line_end(document.text, max(end - 1, start)).start
    for unit in (u for body in document.tree.sections for u in _units(body, first, last)):
        top = document.op(unit)
        for op in [] if top is None else [top] if unit.inner else top.walk():
            if op.span.touches(first, last) and any(s.touches(first, last) for s in _head(op)):
                yield op


def _head(op: Op) -> list[Span]:
    return [span for span in op.header_spans() if span.start < span.end]


def _units(body: Body, start: int, end: int) -> Iterator[Unit]:
    for unit in body.units[max(body.index_at(start), 0) : body.index_at(end) + 1]:
        if start <= unit.end:
            yield unit
            if unit.inner:
                yield from _units(unit.inner, start, end)
