"""Cuts one statement into tokens. Whatever is bracketed by `{}` or `<>` is a single token."""

import re
from typing import NamedTuple

from affine_lsp.syntax.braces import Braces
from affine_lsp.syntax.lexemes import BLANK, COMMENT, STRING, SUFFIX, SYMBOL, VALUE, WORD, next_code
from affine_lsp.syntax.spans import LimitReached, ParseError, Span

MAX_BRACKETS = 64
TOO_DEEP = f"brackets are nested deeper than the limit of {MAX_BRACKETS}"


class Tokens(NamedTuple):
    # A class of tokens is in capitals. Keywords and punctuation stand for themselves.
    kinds: list[str]
    starts: list[int]
    ends: list[int]


_token = re.compile(
    rf"""{BLANK}(?:
    (?P<VALUE>{VALUE}(?:[ \t]*\#[0-9]+)?)
    | (?P<literal>->|[][(),:=+*?-])
    | (?P<TYPE>(?:memref|tensor|vector)<[^<>"/\r\n]*+(?<!-)>
        | (?:[su]?i[0-9]+|[bt]?f[0-9]+(?:E\w+)?|index|none|token)(?![\w$.]))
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
_opens_bracket = re.compile(rf"loc[ \t]*\(|[#!]?{SUFFIX}\s*<(?!=)").match
_many_numbers = re.compile(r"(?:\s*+(?:,|\],\s*+\[)\s*+-?[0-9][\w.+-]*+){64,}+").match
_holds_value = re.compile(rf'(?:[^%"/]++|{STRING}|{COMMENT}|["/])*+%').match
_MAX_MISSES = 16
_ANGLE = re.compile(rf"->|[<>]=(?!>)|{STRING}|{COMMENT}|([<>])")
_PARENTHESIS = re.compile(rf"{STRING}|{COMMENT}|([()])")
_parenthesis_follows = re.compile(r"[ \t]*\(").match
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
    misses = 0
    while found := _token(text, at, end):
        kind = found.lastgroup or ""
        start, at = found.span(kind)
        if kind == "literal":
            kind = text[start:at]
        elif kind in ("ID", "HASH", "BANG"):
            # A bracket that is never closed costs a search to the end, so few are looked for.
            reach = end if misses < _MAX_MISSES else at
            if regions:  # No bracket holds a region.
                reach = next((min(r.start, reach) for r in regions if r.start >= at), reach)
            kind, close = _extend_word(text, kind, Span(start, at), reach, keywords, loose)
            misses += close == at and bool(_opens_bracket(text, start, end))
            at = close
        elif loose and kind in ("INT", "FLOAT") and (numbers := _many_numbers(text, at, end)):
            at = numbers.end()
        elif kind == "other":
            kind = text[start:at]
            if kind == "{" and braces and start in braces.ends:
                braced = Span(start, min(braces.ends[start], end))
                kind, at = _braced(text, braced, regions, start in braces.unclosed, loose)
        kinds.append(kind)
        starts.append(start)
        ends.append(at)
    return Tokens(kinds, starts, ends)


def _braced(
    text: str, span: Span, regions: tuple[Span, ...], is_unclosed: bool, loose: bool
) -> tuple[str, int]:
    """Returns the kind and the end of the token that a `{` starts."""
    if any(region.start == span.start for region in regions):
        return "REGION", span.end
    if is_unclosed and not loose:
        raise ParseError(Span(span.start, span.start + 1), "this `{` is never closed: add a `}`")
    if is_unclosed:
        return "UNCLOSED", span.start + 1
    return ("{", span.start + 1) if loose and _holds_value(text, *span) else ("DICT", span.end)


def _extend_word(
    text: str, kind: str, word: Span, end: int, keywords: frozenset[str], loose: bool
) -> tuple[str, int]:
    spelling = text[word.start : word.end]
    if kind == "ID" and spelling == "loc" and _parenthesis_follows(text, word.end, end):
        if close := _bracket_end(_PARENTHESIS, text, word.end, end):
            return "LOC", close
    elif _angle_follows(text, word.end, end):
        close = _bracket_end(_ANGLE, text, word.end, end)
        if close and not (loose and _holds_value(text, word.end, close)):
            return "TYPE" if kind == "BANG" else _ANGLED_KINDS.get(spelling, "ANGLED"), close
        if not loose:
            raise ParseError(word, f"the `<` after `{spelling}` is never closed: add a `>`")
    if kind == "BANG":
        return "TYPE", word.end
    return spelling if spelling in keywords else kind, word.end


_PIECE = re.compile(rf"->|[<>]=(?!>)|{STRING}|{COMMENT}|([][(){{}}<>,])")


def check_depth(text: str, span: Span) -> None:
    """Whatever reads brackets by recursion starts here."""
    depth = 0
    for found in _PIECE.finditer(text, *span) if span.end - span.start > MAX_BRACKETS else ():
        if found[1] and found[1] != ",":
            depth += 1 if found[1] in "([{<" else -1
            if depth > MAX_BRACKETS:
                raise LimitReached(Span(*found.span()), TOO_DEEP)


def split_commas(text: str, span: Span) -> list[Span]:
    """Returns the comma-separated items of `span`, trimmed. Commas inside brackets do not count."""
    cuts, depth = [span.start - 1], 0
    for found in _PIECE.finditer(text, *span):
        if found[1] == ",":
            if depth == 0:
                cuts.append(found.start())
        elif found[1]:
            depth += 1 if found[1] in "([{<" else -1
    items = []
    for before, after in zip(cuts, [*cuts[1:], span.end]):
        start = next_code(text, before + 1, after)
        items.append(Span(start, _code_end(text, start, after)))
    return items if len(items) > 1 or items[0].start < items[0].end else []


def _code_end(text: str, start: int, end: int) -> int:
    """Returns where the text stops, once the white space and comments at its end are left out."""
    if text.find("//", start, end) >= 0:
        pieces = [found.end() for found in _CODE.finditer(text, start, end) if found[1]]
        return pieces[-1] if pieces else start
    return start + len(text[start:end].rstrip())


_CODE = re.compile(rf'{COMMENT}|({STRING}|[^\s"/]++|["/])')
_entry = re.compile(rf"({WORD}|{STRING}){BLANK}(?:={BLANK}(?=\S)|\Z)").match


def dictionary_entries(text: str, dictionary: Span) -> dict[str, Span]:
    """Returns each key of an attribute dictionary with its value, which a unit attribute lacks."""
    entries = {}
    for item in split_commas(text, Span(dictionary.start + 1, dictionary.end - 1)):
        if found := _entry(text, *item):
            name = found[1].strip('"')
            if name in entries:
                raise ParseError(Span(*found.span(1)), f"the attribute `{name}` is given twice")
            entries[name] = Span(found.end(), item.end)
        else:
            raise ParseError(item, "expected an attribute, such as `name = 1 : i64`")
    return entries
