"""Finds semantic tokens, for what a grammar cannot tell from the text, such as a value's role."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from affine_lsp.features.navigation.names import names_between
from affine_lsp.features.navigation.roles import NameRole, role_of
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op, Value
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.statements import Kind
from affine_lsp.syntax.tree import Body, Unit

TOKEN_TYPES = ("variable", "parameter", "property", "function", "macro", "type", "label", "keyword")
TOKEN_MODIFIERS = ("declaration", "readonly", "induction", "symbol", "memref")


class Token(NamedTuple):
    span: Span
    type: int  # This is an index into `TOKEN_TYPES`.
    modifiers: int  # It has a bit for each of `TOKEN_MODIFIERS`.


def _style(kind: str, *modifiers: str) -> tuple[int, int]:
    return TOKEN_TYPES.index(kind), sum(1 << TOKEN_MODIFIERS.index(name) for name in modifiers)


# The roles differ in a standard type or modifier too, so that any theme tells them apart.
_ROLES = {
    NameRole.INDUCTION_VARIABLE: _style("parameter", "induction"),
    NameRole.SYMBOL: _style("variable", "readonly", "symbol"),
    NameRole.MEMREF: _style("property", "memref"),
    NameRole.OTHER: _style("variable"),
}
_SIGILS = {"@": _style("function"), "#": _style("macro"), "!": _style("type"), "^": _style("label")}
_OP_NAME = _style("keyword")
_DECLARATION = _style("variable", "declaration")[1]


def tokens_in(document: Document, start: int, end: int) -> Iterator[Token]:
    """Lowers only the units that overlap `start` to `end`."""
    for section in document.tree.sections:
        for token in _body_tokens(document, section, start, end):
            if token.span.end > start and token.span.start < end:
                yield token


def _body_tokens(document: Document, body: Body, start: int, end: int) -> Iterator[Token]:
    for unit in body.units[max(body.index_at(start), 0) : body.index_at(end) + 1]:
        if inner := unit.inner:
            yield from _tokens(document, unit, Span(unit.start, inner.start))
            yield from _body_tokens(document, inner, start, end)
            yield from _tokens(document, unit, Span(inner.end, unit.end))
        elif unit.kind is not Kind.METADATA:
            yield from _tokens(document, unit, Span(unit.start, unit.end))


def _values_by_place(document: Document, unit: Unit, ops: list[Op]) -> dict[int, Value]:
    values = document.scope(unit.body).results_of(unit) if unit.kind is Kind.LABEL else []
    places = {value.span.start: value for value in values}
    for op in ops:
        places |= {use.span.start: use.value for use in op.uses}
        places |= {value.span.start: value for value in reversed(op.results)}
        places |= {value.span.start: value for block in op.blocks() for value in block.arguments}
    return places


def _tokens(document: Document, unit: Unit, within: Span) -> list[Token]:
    top = document.op(unit)
    ops = ([top] if unit.inner else top.walk()) if top else []
    values = _values_by_place(document, unit, ops)
    style_of = cache(lambda value: _ROLES[role_of(value) if value else NameRole.OTHER])
    tokens = [
        Token(op.name_span, *_OP_NAME)
        for op in ops
        if op.spelling and within.start <= op.start < within.end
    ]
    for name in names_between(document.text, *within):
        if name.sigil == "%":
            value = values.get(name.span.start)
            kind, modifiers = style_of(value)
            if value and value.span.start == name.span.start and value.home:
                modifiers |= _DECLARATION
            tokens.append(Token(name.span, kind, modifiers))
        else:
            tokens.append(Token(name.span, *_SIGILS[name.sigil]))
    tokens.sort()
    return tokens
