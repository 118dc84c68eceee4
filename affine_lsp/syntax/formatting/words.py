"""Splits an op's text into the words between which the formatter may change the spacing."""

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from affine_lsp.syntax.lexemes import COMMENT, STRING, SUFFIX, SYMBOL, VALUE, WORD
from affine_lsp.syntax.lines import has_line_break
from affine_lsp.syntax.spans import Span

# The formatter looks inside these. What stands between other angle brackets belongs to a dialect,
# and may even be compared as text.
SHAPED = ("memref<", "tensor<", "vector<", "complex<", "tuple<", "strided<")
AFFINE = ("affine_map<", "affine_set<")
_NUMBER = r"0x[0-9a-fA-F]+|[0-9]+\.[0-9]*(?:[eE][-+]?[0-9]+)?|[0-9]+"
_WORD = re.compile(
    rf"(?P<COMMENT>{COMMENT})|(?P<VALUE>{VALUE}(?:#[0-9]+)?)|(?P<STRING>{STRING})"
    rf"|(?P<NUMBER>{_NUMBER})|(?P<REFERENCE>{SYMBOL}|[#!^]{SUFFIX}<?)|(?P<NAME>loc\(|{WORD}<?)"
    r"|(?P<MARK>->|[<>=]=|::|<\{|\S)"
)
_BRACKET = re.compile(rf"{STRING}|{COMMENT}|->|[<>]=|[<>()]")
_DIALECT_BODY = re.compile(rf"{STRING}|{COMMENT}|(?:[#!]{SUFFIX}|\bdense)(<)")


class Category(Enum):
    COMMENT = auto()
    VALUE = auto()
    STRING = auto()
    NUMBER = auto()
    REFERENCE = auto()  # It is a symbol, a block, an alias, or a dialect's type or attribute.
    NAME = auto()
    MARK = auto()
    REGION = auto()


class Word(NamedTuple):
    category: Category
    text: str  # Of a word with a body in brackets, only what comes before that.
    start: int
    end: int


def _bracket_in(mark: str, is_in_parentheses: bool) -> str:
    """`>=` compares only in a set's parentheses. Elsewhere it ends a type, as in `<f32>=`."""
    return ">" if mark == ">=" and not is_in_parentheses else mark


def _body_end(text: str, opening: int, end: int) -> int:
    """Returns the offset after the bracket that closes the one at `opening`."""
    opener, closer = ("(", ")") if text[opening] == "(" else ("<", ">")
    depth = parentheses = 0
    for found in _BRACKET.finditer(text, opening, end):
        mark = _bracket_in(found[0], is_in_parentheses=parentheses > 0)
        parentheses += (mark == "(") - (mark == ")")
        depth += (mark == opener) - (mark == closer)
        if depth == 0:
            return found.start() + 1
    return end


def words_in(text: str, span: Span) -> Iterator[Word]:
    at, parentheses = span.start, 0
    while found := _WORD.search(text, at, span.end):
        assert found.lastgroup
        category, word = Category[found.lastgroup], _bracket_in(found[0], parentheses > 0)
        at = found.start() + len(word)
        parentheses += (word == "(") - (word == ")")
        has_body = category is not Category.COMMENT and (word.endswith("<") or word == "loc(")
        if has_body and word not in SHAPED and word not in AFFINE:
            word, at = word[:-1], _body_end(text, at - 1, span.end)
        yield Word(category, word, found.start(), at)


def long_bodies(text: str, span: Span) -> Iterator[Span]:
    """Yields the bodies of constants, and of dialects' types and attributes, that span lines."""
    at = span.start
    while found := _DIALECT_BODY.search(text, at, span.end):
        at = _body_end(text, found.start(1), span.end) if found[1] else found.end()
        if has_line_break(text, found.end(), at):
            yield Span(found.start(), at)


def parts_outside(whole: Span, holes: Iterable[Span]) -> list[Span]:
    """Returns the parts of a span that lie before, between and after the sorted holes."""
    cuts = [whole.start, *(at for hole in holes for at in hole), whole.end]
    return list(map(Span, cuts[::2], cuts[1::2]))
