"""Finds the outline of a file, its folds and what a selection grows to.

No op is lowered for them.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from affine_lsp.features.navigation.names import Name, name_at, names_between
from affine_lsp.features.navigation.skeleton import RegionOp, skeleton_of, statements_around
from affine_lsp.ir.document import Document
from affine_lsp.syntax.dumps import dump_header
from affine_lsp.syntax.lexemes import COMMENT, STRING, next_code
from affine_lsp.syntax.lines import has_line_break
from affine_lsp.syntax.spans import Span
from affine_lsp.syntax.statements import Kind
from affine_lsp.syntax.tree import Body, Unit

SymbolKind = Literal["module", "function", "global", "alias", "loop"]

_LOOP = re.compile(r"affine\.(for|parallel)|scf\.(for|parallel|forall|while)|krnl\.iterate")
_COMMENT_RUN = re.compile(
    r"(?<![^\r\n])[ \t\ufeff]*+(//[^\r\n]*+(?:(?:\r\n?|\n)[ \t]*+//[^\r\n]*+)++)"
)
_BRACKET = re.compile(rf"->|[<>]=(?!>)|{STRING}|{COMMENT}|([][(){{}}<>,])")
_WORD = re.compile(r"[\w$.]+")
_MAX_LABEL = 100
_MAX_SCANNED = 20_000  # Brackets are paired in this many characters of an op.


class Symbol(NamedTuple):
    name: str
    detail: str
    kind: SymbolKind
    span: Span
    name_span: Span
    children: list["Symbol"]


class Fold(NamedTuple):
    span: Span  # It covers a region with its braces, or a run of comments or aliases.
    is_comment: bool


def outline(document: Document) -> list[Symbol]:
    return [symbol for body in document.tree.sections for symbol in _of_section(document, body)]


def _of_section(document: Document, section: Body) -> list[Symbol]:
    """Returns a section that a pass printed is named by that pass."""
    symbols = list(_symbols(document, section))
    if not (header := dump_header(section)):
        return symbols
    name = f"{header.when} {header.pass_name}{' (failed)' * header.has_failed}"
    end = section.units[-1].end if section.units else header.span.end
    span = Span(header.span.start, end)
    return [Symbol(name, header.argument, "module", span, header.span, symbols)]


def _label(text: str, start: int, end: int) -> str:
    code = text[start : min(end, start + 4 * _MAX_LABEL)]
    words = " ".join((code if '"' in code else re.sub(COMMENT, "", code)).split())
    return words if len(words) <= _MAX_LABEL else words[:_MAX_LABEL] + "…"


def _symbols(document: Document, body: Body) -> Iterator[Symbol]:
    text = document.text
    for unit in body.units:
        span = Span(unit.start, unit.end)
        if unit.kind is Kind.ALIAS:
            name = Span(unit.start, unit.start + len(unit.name))
            value = next_code(text, text.find("=", name.end) + 1, unit.end)
            yield Symbol(unit.name, _label(text, value, unit.end), "alias", span, name, [])
        elif inner := unit.inner:
            inside = Span(inner.start - 1, inner.end)
            yield _declaration(text, unit.name, span, inside, list(_symbols(document, inner)))
        elif region_ops := skeleton_of(document, unit):
            yield from _nested(text, region_ops, unit.start)
        elif not body.is_function and unit.name.endswith((".func", ".global")):
            yield _declaration(text, unit.name, span, Span(unit.end, unit.end), [])


def _nested(text: str, region_ops: tuple[RegionOp, ...], origin: int) -> Iterator[Symbol]:
    for region_op in region_ops:
        span, name = region_op.span.shifted(origin), region_op.name_span.shifted(origin)
        children = list(_nested(text, region_op.children, origin))
        inside = Span(region_op.regions[0].start + origin, region_op.regions[-1].end + origin)
        if _LOOP.fullmatch(region_op.name):
            head, equals, bounds = _label(text, name.start, inside.start).partition(" = ")
            if not equals or text[name.start] == '"':
                head, bounds = region_op.name, ""
            yield Symbol(head, bounds, "loop", span, name, children)
        elif region_op.name.endswith(("func", "module")):
            yield _declaration(text, region_op.name, span, inside, children)
        else:
            yield from children


def _declaration(text: str, op: str, span: Span, inside: Span, children: list[Symbol]) -> Symbol:
    kind: SymbolKind = (
        "module" if op.endswith("module") else "function" if op.endswith("func") else "global"
    )
    is_generic = text[span.start] == '"'
    parts = [Span(span.start, inside.start), Span(inside.end, span.end)][: 1 + is_generic]
    names = (name for part in parts for name in names_between(text, *part))
    own = next((n for n in names if text[n.span.start] == ('"' if is_generic else "@")), None)
    if own is None:
        word = _WORD.search(text, *span)
        own = Name(kind, Span(*word.span()) if word else span)
    detail = "" if is_generic or kind == "module" else _label(text, own.span.end, inside.start)
    return Symbol(own.text, detail.removeprefix(": "), kind, span, own.span, children)


def folds(document: Document) -> list[Fold]:
    """Returns those that span more than one line, in the order of the text."""
    text = document.tree.text
    spans = [span for unit in document.units() for span in _foldable(document, unit)]
    for section in document.tree.sections:
        spans += _alias_runs(section)
    found = [Fold(span, False) for span in spans if has_line_break(text, *span)]
    if "//" in text:
        found += [Fold(Span(*run.span(1)), True) for run in _COMMENT_RUN.finditer(text)]
    return sorted(found)


def _foldable(document: Document, unit: Unit) -> Iterator[Span]:
    if unit.inner:
        yield Span(unit.inner.start - 1, min(unit.inner.end + 1, unit.end))
    elif unit.kind is Kind.METADATA:
        yield Span(unit.start, unit.end)
    pending = list(skeleton_of(document, unit))
    while pending:
        region_op = pending.pop()
        yield from (region.shifted(unit.start) for region in region_op.regions)
        pending += region_op.children


def _alias_runs(section: Body) -> list[Span]:
    runs: list[Span] = []
    follows_alias = False
    for unit in section.units:
        if unit.kind is Kind.ALIAS:
            runs.append(Span(runs.pop().start if follows_alias else unit.start, unit.end))
        follows_alias = unit.kind is Kind.ALIAS
    return runs


def selection_spans(document: Document, offset: int) -> list[Span]:
    """Returns the innermost first. Each holds the one before it."""
    text = document.tree.text
    spans = [Span(0, len(text))]
    unit = document.tree.unit_at(offset)
    if unit and not unit.inner:
        chain = statements_around(unit, offset)
        for statement in chain:
            spans += [Span(statement.start, statement.end), *statement.regions]
        if chain and chain[-1].end - chain[-1].start < _MAX_SCANNED:
            spans += _bracketed(text, Span(chain[-1].start, chain[-1].end))
    elif unit and unit.inner and unit.inner.start - unit.start < _MAX_SCANNED:
        spans += _bracketed(text, Span(unit.start, unit.inner.start - 1))
    while unit:
        spans.append(Span(unit.start, unit.end))
        if unit.inner:
            spans.append(Span(unit.inner.start - 1, min(unit.inner.end + 1, unit.end)))
        unit = unit.body.owner
    name = name_at(text, offset)
    words = (Span(*word.span()) for word in _WORD.finditer(text, max(offset - 99, 0), offset + 99))
    spans += [name.span] if name else words
    nested: list[Span] = []
    holding = {span for span in spans if span.touches(offset, offset)}
    for span in sorted(holding, key=lambda span: (span.start - span.end, -span.start)):
        if not nested or (nested[-1].start <= span.start and span.end <= nested[-1].end):
            nested.append(span)
    return nested[::-1]


def _bracketed(text: str, within: Span) -> Iterator[Span]:
    """Yields each pair of brackets, what it holds, the items of that, and the word before it."""
    stack: list[list[int]] = []
    for found in _BRACKET.finditer(text, *within):
        if not found[1]:
            continue
        if found[1] in "([{<":
            stack.append([found.start()])
        elif stack and found[1] == ",":
            stack[-1].append(found.start())
        elif stack:
            cuts = [*stack.pop(), found.start()]
            for before, after in (*pairwise(cuts), (cuts[0], cuts[-1])):
                start = next_code(text, before + 1, after)
                yield Span(start, start + len(text[start:after].rstrip()))
            yield Span(cuts[0], found.end())
            opener = re.search(r"[%@#!]?[\w$.]*$", text[max(cuts[0] - 99, within.start) : cuts[0]])
            yield Span(cuts[0] - len(opener[0] if opener else ""), found.end())
