"""Pairs braces, so that a region can be skipped without reading it."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from affine_lsp.syntax.lexemes import COMMENT, STRING
from affine_lsp.syntax.lines import line_start
from affine_lsp.syntax.spans import Span

_BRACE = re.compile(rf'[^{{}}"/]*+(?:([{{}}])|{STRING}|{COMMENT}|["/]|\Z)')
_INDENT = re.compile(r"[ \t\ufeff]*")
_FIRST_LINE = re.compile(rf"(?:[ \t]*+(?:{COMMENT})?[\r\n])++([ \t]*+)(\S)")
_CODE_LINE = re.compile(r"[\r\n]([ \t]*+)[^\s/^]")
_FUNCTION = re.compile(r"(?:func\.|builtin\.)?func\b")
_MODULE = re.compile(r"[\w.]*module\b")


# The braces that pair with none, each with where its region is taken to end; 0 for a `}`.
Repairs = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Braces:
    ends: dict[int, int]  # It leads from each `{` to the offset after its `}`.
    unclosed: set[int] = field(default_factory=set)  # These end where the indentation says.
    # This lists the unclosed braces and each stray `}`, in order.
    unpaired: list[int] = field(default_factory=list)

    @property
    def balanced(self) -> bool:
        return not self.unpaired

    def repairs_between(self, start: int, end: int, origin: int) -> Repairs:
        places = self.unpaired[bisect_left(self.unpaired, start) : bisect_left(self.unpaired, end)]
        return tuple((at - origin, self.ends.get(at, origin) - origin) for at in places)


def _places(text: str, start: int, end: int) -> list[int]:
    if text.find("{", start, end) < 0 and text.find("}", start, end) < 0:
        return []
    return [found.end() - 1 for found in _BRACE.finditer(text, start, end) if found.lastindex]


def _pair(text: str, places: list[int]) -> tuple[dict[int, int], bool]:
    ends: dict[int, int] = {}
    stack: list[int] = []
    strays = 0
    for at in places:
        if text[at] == "{":
            stack.append(at)
        elif stack:
            ends[stack.pop()] = at + 1
        else:
            strays += 1
    return ends, not stack and not strays


def match_braces(text: str, start: int, end: int) -> Braces:
    places = _places(text, start, end)
    ends, is_balanced = _pair(text, places)
    return Braces(ends) if is_balanced else _match_by_indentation(text, places, start, end)


def pair_repaired(text: str, spans: list[Span], repairs: Repairs, origin: int) -> Braces:
    """Pairs the braces of a part of a section as `match_braces` did for all of it."""
    places = [at for span in spans for at in _places(text, *span)]
    if not repairs:
        return Braces(_pair(text, places)[0])
    unpaired = {origin + at: end for at, end in repairs}
    ends = _pair(text, [at for at in places if at not in unpaired])[0]
    unclosed = {at: origin + end for at, end in unpaired.items() if end}
    return Braces(ends | unclosed, set(unclosed), sorted(unpaired))


class _Opener(NamedTuple):
    at: int
    level: int
    indents_body: bool
    line: int  # The code on its line starts at this offset.


def _indentations(text: str, places: list[int], start: int) -> Iterator[tuple[int, int]]:
    """Yields for each place the width of its line's indentation, and where that ends."""
    searched, current = line_start(text, start), None
    for at in places:
        # Only the text since the last brace is searched: a line may hold thousands.
        line = max(text.rfind("\n", searched, at), text.rfind("\r", searched, at)) + 1
        if line or current is None:
            found = _INDENT.match(text, line or searched)
            assert found
            current = _width(found[0]), found.end()
        searched = at
        yield current


def _width(indentation: str) -> int:
    return len(indentation.lstrip("\ufeff").expandtabs(4))


def _opener(text: str, at: int, own: int, line: int, end: int) -> _Opener:
    first = _FIRST_LINE.match(text, at + 1, end)
    if not first or first[2] in "}^":
        return _Opener(at, own, True, line)
    body = _width(first[1])
    # The brace of a header that spans lines is indented deeper than its own body.
    return _Opener(at, own if body >= own else max(body - 1, 0), body != own, line)


def _dedent_after(text: str, opener: _Opener, start: int, limit: int) -> int:
    """Returns where the code that is indented under `opener` stops, at `start` or later."""
    if opener.indents_body:
        for found in _CODE_LINE.finditer(text, start, limit):
            if _width(found[1]) <= opener.level:
                limit = found.start()
                break
    while limit > start and text[limit - 1].isspace():
        limit -= 1
    return max(limit, start)


class _Matcher:
    """Pairs braces in the order of the text, giving up as many as the count is off by."""

    def __init__(self, text: str, start: int, missing: int) -> None:
        self.text = text
        self.braces = Braces({})
        self.stack: list[_Opener] = []
        # This many closing braces are missing. It is negative if there are too many.
        self.missing = missing
        self._settled = start

    def abandon(self, limit: int) -> None:
        opener = self.stack.pop()
        # A region never ends before the ones that it holds.
        start = max(opener.at + 1, self._settled)
        self._settled = self.braces.ends[opener.at] = _dedent_after(self.text, opener, start, limit)
        self.braces.unclosed.add(opener.at)
        self.braces.unpaired.append(opener.at)
        self.missing -= 1

    def open(self, opener: _Opener, is_just_opened: bool) -> None:
        if is_just_opened and self.missing > 0:
            self.stack.append(opener)
            self.abandon(opener.at + 1)
            return
        while self.missing > 0 and self.stack and _is_sibling(self.text, self.stack[-1], opener):
            self.abandon(opener.line)
        self.stack.append(opener)

    def close(self, at: int, level: int, starts_line: bool) -> None:
        stack = self.stack
        while starts_line and self.missing > 0 and len(stack) > 1 and stack[-1].level > level:
            self.abandon(at)
        is_too_deep = stack and stack[-1].indents_body and stack[-1].level + 1 < level
        if not stack or (starts_line and self.missing < 0 and is_too_deep):
            self.braces.unpaired.append(at)
            self.missing += 1
        else:
            self._settled = self.braces.ends[stack.pop().at] = at + 1


def _match_by_indentation(text: str, places: list[int], start: int, end: int) -> Braces:
    """Blames the braces that the indentation points at, so that the damage stays local."""
    matcher = _Matcher(text, start, sum(1 if text[at] == "{" else -1 for at in places))
    lines = list(zip(places, _indentations(text, places, start)))
    openers = {at: _opener(text, at, *line, end) for at, line in lines if text[at] == "{"}
    # Where all other bodies are indented, one that is not has only just been opened.
    flat = {at for at, opener in openers.items() if not opener.indents_body}
    just_opened = {at for at in flat if openers[at].level and len(flat) <= matcher.missing}
    for at, (level, line) in lines:
        if opener := openers.get(at):
            matcher.open(opener, at in just_opened)
        else:
            matcher.close(at, level, line == at)
    while matcher.stack:
        matcher.abandon(end)
    matcher.braces.unpaired.sort()
    return matcher.braces


def _is_sibling(text: str, earlier: _Opener, later: _Opener) -> bool:
    if earlier.line == later.line or text[later.line] in "})":
        return False
    if _FUNCTION.match(text, later.line) and not _MODULE.match(text, earlier.line):
        return earlier.level >= later.level
    return earlier.indents_body and earlier.level >= later.level
