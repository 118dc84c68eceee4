"""Finds what a name stands for, and in which part of the text it can be meant."""

from collections.abc import Iterator
from dataclasses import dataclass

from affine_lsp.features.navigation.names import Name, mentions, name_at
from affine_lsp.ir.document import Document
from affine_lsp.ir.dominance import block_labelled
from affine_lsp.ir.ops import Block, Op, Region, Value
from affine_lsp.ir.symbols import DEFINER_OF, defines_symbol, resolve_symbol
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.statements import Kind
from affine_lsp.syntax.tree import Body, Unit

Subject = Value | Op | Block | Unit  # An op defines a symbol, and a unit defines an alias.


@dataclass(frozen=True)
class Target:
    subject: Subject
    definition: Span


def section_at(document: Document, offset: int) -> Body:
    return document.scope(document.tree.body_at(offset)).section.body


def region_span(document: Document, region: Region, offset: int) -> Span:
    """`offset` is any place in the region, or in the header of its op."""
    op = region.op
    if op is None:
        section = section_at(document, offset)
        return Span(section.start, section.end)
    if op.unit.inner:
        return Span(op.unit.inner.start, op.unit.inner.end)
    return document.statement_of(op).regions[list(op.regions).index(region)]


def target_of(document: Document, name: Name) -> Target | None:
    if name.sigil == "%":
        value = _value(document, name)
        return Target(value, value.span) if value else None
    if name.sigil == "@":
        op = _symbol(document, name)
        spot = next(_symbol_definitions(document, op, name.text), None) if op else None
        return Target(op, spot) if op and spot else None
    if name.sigil == "^":
        region = region_of_label(document, name.span.start)
        block = block_labelled(region, name.text) if region else None
        return Target(block, block.label_span) if block else None
    units = section_at(document, name.span.start).definitions.get(name.text)
    if not units:
        return None
    return Target(units[0], Span(units[0].start, units[0].start + len(name.text)))


def _value(document: Document, name: Name) -> Value | None:
    inside = name.span.start + 1
    if value := document.value_at(inside):
        return value if value.home else None
    # The header of an unknown op may repeat a name that it binds.
    op = document.op_at(inside)
    bound = op.body.arguments if op and op.regions else ()
    return next((value for value in bound if value.name == name.text), None)


def _symbol(document: Document, name: Name) -> Op | None:
    text, start = document.text, name.span.start
    if text.endswith("::", 0, start):
        outer = name_at(text, start - 3)
        table = _symbol(document, outer) if outer and outer.sigil == "@" else None
        inner = (op for block in table.blocks() for op in block.ops) if table else ()
        return next((op for op in inner if op.symbol == name.text and defines_symbol(op)), None)
    user = document.op_at(start + 1)
    if user is None:
        scope = document.scope(document.tree.body_at(start))
        units = scope.symbols.get(name.text)
        return scope.op(units[0]) if units else None
    if user.symbol == name.text and defines_symbol(user):
        return user
    # An unknown op's attribute may mean a symbol of any module around it.
    for op in (user, *user.ancestors()):
        if definition := resolve_symbol(name.text, op):
            return definition
        if user.name in DEFINER_OF:
            break
    return None


def _symbol_definitions(document: Document, op: Op, symbol: str) -> Iterator[Span]:
    """In the generic form, `sym_name` may stand after the body."""
    text = document.text
    for name in mentions(text, symbol, op.span):
        is_string = text[name.span.start] == '"'
        if is_string == op.is_generic and document.op_at(name.span.start) is op:
            yield name.span


def region_of_label(document: Document, offset: int) -> Region | None:
    """Returns the region whose blocks a `^label` at `offset` can name."""
    unit = document.tree.unit_at(offset + 1)
    if unit and unit.kind is Kind.LABEL:
        scope = document.scope(unit.body)
        scope.lowered(unit)
        return scope.region
    op = document.op_at(offset + 1)
    if op is None:
        return None
    defined = (block for block in op.blocks() if block.label and block.label_span.start == offset)
    return next(defined, op.block).region


def reach_of(document: Document, target: Target) -> Span:
    """Returns the part of the text outside which nothing can refer to the target."""
    subject, start = target.subject, target.definition.start
    if isinstance(subject, Block):
        return region_span(document, subject.region, start)
    if isinstance(subject, Value) and (home := subject.home):
        region = region_span(document, home.region, start)
        if start < region.start and home.parent:  # The op's header binds the value.
            return Span(home.parent.name_span.end, home.parent.end)
        return region if len(home.region.blocks) > 1 else Span(start, region.end)
    section = section_at(document, start)
    return Span(section.start, section.end)
