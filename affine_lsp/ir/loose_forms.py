"""Recovers what can be known of an op without its grammar: an unknown op, or a broken one."""

from __future__ import annotations

import difflib
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING

from affine_lsp.ir.ops import Successor
from affine_lsp.ir.reader import Invalid, Reader
from affine_lsp.ir.table import VIEWS, is_function_like
from affine_lsp.ir.types import INDEX, Type
from affine_lsp.syntax.lexemes import next_code, symbol_name
from affine_lsp.syntax.spans import ParseError, Span
from affine_lsp.syntax.spellings import KNOWN_OPS
from affine_lsp.syntax.statements import Kind, Statement
from affine_lsp.syntax.tokens import Tokens, tokenize

if TYPE_CHECKING:
    from affine_lsp.ir.scope import Scope

_CLOSERS = {"(": ")", "[": "]"}
_COUNTS_IN_INDICES = ("scf.parallel", "scf.forall")


@lru_cache(maxsize=1024)
def _likely_intended(name: str) -> str | None:
    """The known op that `name` is a slip of. Forks add ops, so one far from all is accepted."""
    dialect, _, word = name.partition(".")
    siblings = [known.partition(".")[2] for known in KNOWN_OPS if known.startswith(f"{dialect}.")]
    close = difflib.get_close_matches(word, sorted(siblings), 1, 0.7)
    return f"{dialect}.{close[0]}" if close and abs(len(close[0]) - len(word)) <= 2 else None


def check_op_name(reader: Reader, has_default_dialect: bool) -> None:
    op, statement, text = reader.op, reader.statement, reader.lowering.text
    if statement.kind is Kind.JUNK:
        first = text[statement.start]
        span = Span(statement.start, statement.start + len(text[op.start : op.end].split()[0]))
        if first == "}":
            raise ParseError(span, "this `}` closes nothing")
        if first == "%":
            raise ParseError(span, "expected an op, as in `%x = arith.addf %a, %b : f32`")
        raise ParseError(span, f"expected an op, found `{text[span.start : span.end][:24]}`")
    if op.name in KNOWN_OPS:
        return
    if intended := _likely_intended(op.name):
        raise ParseError(op.name_span, f"unknown op `{op.spelling}`; did you mean `{intended}`?")
    if "." not in op.name.strip(".") and not has_default_dialect:
        message = f"unknown op `{op.spelling}`: a name starts with its dialect, as in `affine.for`"
        raise ParseError(op.name_span, message)


def read_loosely(reader: Reader) -> None:
    op, statement, lowering = reader.op, reader.statement, reader.lowering
    header = Span(op.name_span.end, statement.end)
    tokens = tokenize(lowering.text, header, frozenset(), statement.regions, lowering.braces, True)
    if not op.is_broken:
        _check_brackets(tokens)
    kinds = [*tokens.kinds, "", ""]
    spans = list(map(Span, tokens.starts, tokens.ends))
    successors = []
    for index, span in enumerate(spans):
        word = lowering.text[span.start : span.end] if kinds[index] != "REGION" else ""
        if kinds[index] == "SYMBOL" and not op.symbol:
            op.symbol = symbol_name(word)
        elif kinds[index] == "LABEL":
            successors.append(Successor(word, span.start - op.unit.start, None))
        elif kinds[index] == "VALUE" and all(value.name != word for value in reader.bound):
            if _is_binding(reader, word, kinds[index + 1]):
                typed = kinds[index + 1 : index + 3] == [":", "TYPE"]
                reader.bind(span, _bound_type(reader, spans[index + 2] if typed else None))
            else:
                reader.add_use(span)
    op.successors = successors
    types = [span for span, kind in zip(spans, kinds) if kind == "TYPE"]
    if types and len(op.results) == 1 and op.name in (*VIEWS, "gpu.alloc") and not op.is_broken:
        op.result_types = [reader.type_at(types[-1])]


def _is_binding(reader: Reader, name: str, following: str) -> bool:
    """A name in the header of an op with regions is new if nothing else can account for it."""
    op = reader.op
    if is_function_like(op):
        return True
    if not reader.statement.regions:
        return False
    return following == "=" or not reader.lowering.is_visible(name.partition("#")[0])


def _bound_type(reader: Reader, span: Span | None) -> Type | None:
    if span and is_function_like(reader.op):
        with suppress(Invalid):
            return reader.type_at(span)
    return INDEX if reader.op.name in _COUNTS_IN_INDICES and not reader.op.results else None


def _check_brackets(tokens: Tokens) -> None:
    stack: list[tuple[str, Span]] = []
    for kind, start, end in zip(*tokens):
        if kind in _CLOSERS:
            stack.append((kind, Span(start, end)))
        elif kind == '"':
            raise ParseError(Span(start, end), "this string is never closed")
        elif kind in (")", "]"):
            if not stack:
                raise ParseError(Span(start, end), f"this `{kind}` closes nothing")
            stack.pop()  # a range may be written `[0, 4)`
    if stack:
        kind, span = stack[-1]
        raise ParseError(span, f"this `{kind}` is never closed: add a `{_CLOSERS[kind]}`")


def check_alias(scope: Scope, statement: Statement) -> None:
    text, name = scope.body.tree.text, statement.spelling
    span = Span(statement.start, statement.start + len(name))
    if scope.parent:
        raise ParseError(span, "an alias can only be defined at the top level of the file")
    if scope.body.definitions[name][0].start != statement.start:
        raise Invalid(span, f"the alias `{name}` is already defined")
    start = next_code(text, text.find("=", statement.start) + 1, statement.end)
    value = text[start : statement.end]
    if not value:
        raise ParseError(span, "expected an attribute or a type after the `=`")
    if name.startswith("!"):
        scope.attributes.type(name)
    elif value.startswith(("affine_map", "affine_set")):
        scope.attributes.map(value, value[7:10].upper())
    elif value.startswith("("):
        scope.attributes.map(value, "MAP" if "->" in value else "SET")
    else:
        scope.attributes.expand(name)
