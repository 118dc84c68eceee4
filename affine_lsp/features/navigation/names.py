"""Finds the names in a text: `%value`, `@symbol`, `#alias`, `!alias` and `^label`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from affine_lsp.syntax.lexemes import COMMENT, STRING, SUFFIX, SYMBOL, VALUE, symbol_name
from affine_lsp.syntax.lines import line_end, line_start
from affine_lsp.syntax.spans import Span

_NAME = re.compile(
    rf"""({VALUE})(?:\#[0-9]+)? | ({SYMBOL}) | ([#!^]{SUFFIX})
    | sym_name"?[ \t]*=[ \t]*({STRING}) | {STRING} | {COMMENT}""",
    re.VERBOSE,
)
_member = re.compile(r"#[0-9]+").match


class Name(NamedTuple):
    text: str  # It has its sigil, and no quotes.
    span: Span  # It leaves out the `#1` of a value.

    @property
    def sigil(self) -> str:
        return self.text[0]


def names_between(text: str, start: int, end: int) -> Iterator[Name]:
    """`start` may not be inside a string or a comment."""
    for found in _NAME.finditer(text, start, end):
        if group := found.lastindex:
            spelling = found[group]
            name = symbol_name(spelling) if spelling[0] in '@"' else spelling
            yield Name(name, Span(*found.span(group)))


def name_at(text: str, offset: int) -> Name | None:
    """Returns the name under the cursor, or else the one that ends at it."""
    ending = None
    for name in names_between(text, line_start(text, offset), line_end(text, offset).start):
        if name.span.start > offset:
            break
        member = _member(text, name.span.end) if name.sigil == "%" else None
        if offset <= (member.end() if member else name.span.end):
            ending = name
    return ending


def mentions(text: str, name: str, within: Span) -> Iterator[Name]:
    """Only the lines that hold the name's characters are read."""
    needle = name[1:] if name[0] == "@" and name[1:] else name
    at = within.start
    while (hit := text.find(needle, at, within.end)) >= 0:
        stop = line_end(text, hit)
        for found in names_between(text, line_start(text, hit), stop.start):
            if found.text == name and within.start <= found.span.start < within.end:
                yield found
        at = max(stop.end, hit + 1)
