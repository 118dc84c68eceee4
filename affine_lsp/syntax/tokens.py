"""Cuts one statement into tokens. Whatever is bracketed by `{}` or `<>` is a single token."""

import re
from typing import NamedTuple

from affine_lsp.syntax.braces import Braces
from affine_lsp.syntax.lexemes import BLANK, COMMENT, STRING, SUFFIX, SYMBOL, VALUE, WORD
from affine_lsp.syntax.spans import ParseError, Span


class Tokens(NamedTuple):
    kinds: list[str]  # a class in capitals; keywords and punctuation stand for themselves
    starts: list[int]
    ends: list[int]


_token = re.compile(
    rf"""{BLANK}(?:
    (?P<VALUE>{VALUE}(?:\#[0-9]+)?)
    | (?P<literal>->|[][(),:=+*?-])
    | (?P<TYPE>(?:memref|tensor|vector)<[^<>"/\r\n]*+>
        | (?:[su]?i[0-9]+|f[0-9]+(?:E\w+)?|bf16|tf32|index|none)(?![\w$.]))
    | (?P<ID>{WORD})
    | (?P<FLOAT>[0-9]+\.[0-9]*(?:[eE][-+]?[0-9]+)?)
    | (?P<INT>0x[0-9a-fA-F]+|[0-9]+)
    | (?P<STRING>{STRING})
    | (?P<SYMBOL>{SYMBOL}(?:::{SYMBOL})*)
    | (?P<HASH>\#{SUFFIX})
    | (?P<BANG>!{SUFFIX})
    | (?P<LABEL>\^{SUFFIX})
    | (?P<other>[<>]=|.)
    )""",
    re.VERBOSE | re.DOTALL,
).match
_angle_follows = re.compile(r"\s*<(?!=)").match
_ANGLE = re.compile(rf"->|[<>]=(?!>)|{STRING}|{COMMENT}|([<>])")
_PARENTHESIS = re.compile(rf"{STRING}|([()])")
_ANGLED_KINDS = {
    **dict.fromkeys(("memref", "tensor", "vector", "complex", "tuple"), "TYPE"),
    "affine_map": "MAP",
    "affine_set": "SET",
}


def _bracket_end(brackets: re.Pattern[str], text: str, at: int, end: int) -> int | None:
    depth = 0
    for found in brackets.finditer(text, at, end):
        if found[1]:
            depth += 1 if found[1] in "<(" else -1
            if depth == 0:
                return found.end()
    return None


def tokenize(
    text: str,
    span: Span,
    keywords: frozenset[str] = frozenset(),
    regions: tuple[Span, ...] = (),
    braces: Braces | None = None,
    loose: bool = False,
) -> Tokens:
    """With `loose`, nothing is an error, and values inside `<>` or `{}` are tokens too."""
    kinds: list[str] = []
    starts: list[int] = []
    ends: list[int] = []
    at, end = span
    while found := _token(text, at, end):
        kind = found.lastgroup or ""
        start, at = found.span(kind)
        if kind == "literal":
            kind = text[start:at]
        elif kind in ("ID", "HASH", "BANG"):
            kind, at = _extend_word(text, kind, Span(start, at), end, keywords, loose)
        elif kind == "other":
            kind = text[start:at]
            if kind == "{" and braces and start in braces.ends:
                close = min(braces.ends[start], end)
                if any(region.start == start for region in regions):
                    kind, at = "REGION", close
                elif not (loose and "%" in text[start:close]):
                    kind, at = "DICT", close
        kinds.append(kind)
        starts.append(start)
        ends.append(at)
    return Tokens(kinds, starts, ends)


def _extend_word(
    text: str, kind: str, word: Span, end: int, keywords: frozenset[str], loose: bool
) -> tuple[str, int]:
    spelling = text[word.start : word.end]
    if kind == "ID" and spelling == "loc" and text.startswith("(", word.end, end):
        if close := _bracket_end(_PARENTHESIS, text, word.end, end):
            return "LOC", close
    elif _angle_follows(text, word.end, end):
        close = _bracket_end(_ANGLE, text, word.end, end)
        if close and not (loose and "%" in text[word.end : close]):
            return "TYPE" if kind == "BANG" else _ANGLED_KINDS.get(spelling, "ANGLED"), close
        if not loose:
            raise ParseError(word, f"the `<` after `{spelling}` is never closed: add a `>`")
    if kind == "BANG":
        return "TYPE", word.end
    return spelling if spelling in keywords else kind, word.end


_PIECE = re.compile(rf"->|[<>]=(?!>)|{STRING}|{COMMENT}|([][(){{}}<>,])")


def split_commas(text: str, span: Span) -> list[Span]:
    """The comma-separated items of `span`, trimmed. Commas inside brackets do not count."""
    cuts, depth = [span.start - 1], 0
    for found in _PIECE.finditer(text, *span):
        if found[1] == ",":
            if depth == 0:
                cuts.append(found.start())
        elif found[1]:
            depth += 1 if found[1] in "([{<" else -1
    items = []
    for before, after in zip(cuts, [*cuts[1:], span.end]):
        item = text[before + 1 : after]
        start = before + 1 + len(item) - len(item.lstrip())
        items.append(Span(start, start + len(item.strip())))
    return items if len(items) > 1 or items[0].start < items[0].end else []


_entry = re.compile(rf"{BLANK}({WORD}|{STRING})\s*(?:=\s*(?=\S)|\Z)").match


def dictionary_entries(text: str, dictionary: Span) -> dict[str, Span]:
    """Each key of an attribute dictionary, with its value; empty for a unit attribute."""
    entries = {}
    for item in split_commas(text, Span(dictionary.start + 1, dictionary.end - 1)):
        if found := _entry(text, *item):
            entries[found[1].strip('"')] = Span(found.end(), item.end)
        elif text[item.start : item.end].partition("//")[0]:
            raise ParseError(item, "expected an attribute, such as `name = 1 : i64`")
    return entries
