"""Pairs braces, so that a region can be skipped without reading it."""

import re
from dataclasses import dataclass, field

from affine_lsp.syntax.lexemes import COMMENT, STRING, next_code
from affine_lsp.syntax.lines import line_start

_BRACE = re.compile(rf'[^{{}}"/]*+(?:([{{}}])|{STRING}|{COMMENT}|["/]|\Z)')
_INDENT = re.compile(r"[ \t]*")
_FUNCTION = re.compile(r"(?:func\.|builtin\.)?func\b")
_MODULE = re.compile(r"[\w.]*module\b")


@dataclass(frozen=True)
class Braces:
    ends: dict[int, int]  # from each `{` to the offset after its `}`
    unclosed: set[int] = field(default_factory=set)  # these end where the indentation says
    balanced: bool = True


def match_braces(text: str, start: int, end: int) -> Braces:
    places = [m.end() - 1 for m in _BRACE.finditer(text, start, end) if m.lastindex]
    ends: dict[int, int] = {}
    stack: list[int] = []
    for at in places:
        if text[at] == "{":
            stack.append(at)
        elif stack:
            ends[stack.pop()] = at + 1
        else:
            return _match_by_indentation(text, places, start, end)
    return _match_by_indentation(text, places, start, end) if stack else Braces(ends)


@dataclass(frozen=True)
class _Opener:
    at: int
    level: int
    indents_body: bool
    line: int  # where the code on its line starts


def _indentation(text: str, at: int) -> tuple[int, int]:
    """The width of the indentation on the line of `at`, and where it ends."""
    found = _INDENT.match(text, line_start(text, at))
    assert found
    return len(found[0].expandtabs(4)), found.end()


def _opener(text: str, at: int, end: int) -> _Opener:
    own, line = _indentation(text, at)
    body, body_line = _indentation(text, next_code(text, at + 1, end))
    if body_line == line or text[body_line : body_line + 1] in ("}", "^"):
        return _Opener(at, own, True, line)
    # The brace of a header that spans lines is indented deeper than its own body.
    return _Opener(at, own if body >= own else max(body - 1, 0), body != own, line)


def _dedent_after(text: str, opener: _Opener, limit: int) -> int:
    """Where the code that is indented under `opener` stops."""
    if opener.indents_body:
        dedent = re.compile(rf"\n[ \t]{{0,{opener.line - line_start(text, opener.at)}}}[^\s/^]")
        if found := dedent.search(text, opener.at, limit):
            limit = found.start()
    while limit > opener.at + 1 and text[limit - 1].isspace():
        limit -= 1
    return limit


def _match_by_indentation(text: str, places: list[int], start: int, end: int) -> Braces:
    """Blames the braces that the indentation points at, so that the damage stays local."""
    braces = Braces({}, set(), balanced=False)
    missing = sum(1 if text[at] == "{" else -1 for at in places)
    stack: list[_Opener] = []
    settled = start

    def abandon(limit: int) -> None:
        nonlocal missing, settled
        opener = stack.pop()
        # A region never ends before the ones that it holds.
        settled = braces.ends[opener.at] = max(_dedent_after(text, opener, limit), settled)
        braces.unclosed.add(opener.at)
        missing -= 1

    for at in places:
        if text[at] == "{":
            opener = _opener(text, at, end)
            while missing > 0 and stack and _is_sibling(text, stack[-1], opener):
                abandon(opener.line)
            stack.append(opener)
            continue
        level, line = _indentation(text, at)
        if line == at:
            while missing > 0 and len(stack) > 1 and stack[-1].level > level:
                abandon(at)
            if missing < 0 and stack and stack[-1].indents_body and stack[-1].level + 1 < level:
                missing += 1
                continue
        if stack:
            settled = braces.ends[stack.pop().at] = at + 1
        else:
            missing += 1
    while stack:
        abandon(end)
    return braces


def _is_sibling(text: str, earlier: _Opener, later: _Opener) -> bool:
    if earlier.line == later.line or text[later.line] in "})":
        return False
    if _FUNCTION.match(text, later.line) and not _MODULE.match(text, earlier.line):
        return earlier.level >= later.level
    return earlier.indents_body and earlier.level >= later.level
