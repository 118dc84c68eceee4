"""Removes and inserts statements so that indentation, comments and line ends stay the user's."""

import re
from collections.abc import Iterable, Sequence
from itertools import dropwhile

from affine_lsp.ir.ops import Op
from affine_lsp.syntax import lexemes
from affine_lsp.syntax.lexemes import COMMENT, STRING
from affine_lsp.syntax.lines import line_end, line_start, split_lines
from affine_lsp.syntax.spans import Span, Splice

_indentation = re.compile(r"[ \t]*").match
_ENDS_PARAGRAPH = re.compile(r"[\n{][ \t]*\r?\n\Z")
_STRING_OR_COMMENT = re.compile(rf"{STRING}|({COMMENT})")


def newline_at(text: str, offset: int) -> str:
    """Returns the line end that the text uses at the offset."""
    start, end = line_end(text, offset)
    if start == end:
        start, end = line_end(text, 0)
    return text[start:end] or "\n"


def indent_at(text: str, offset: int) -> str:
    found = _indentation(text, line_start(text, offset))
    return found[0] if found else ""


def indent_unit_of(op: Op) -> str:
    """Returns what one level of nesting adds, judged inside `op` or else around it."""
    text = op.scope.document.text
    children = () if op.unit.inner else (child for block in op.blocks() for child in block.ops)
    for outside, inside in ((op, next(iter(children), None)), (op.parent, op)):
        if outside and inside:
            shallow, deep = indent_at(text, outside.start), indent_at(text, inside.start)
            if len(deep) > len(shallow) and deep.startswith(shallow):
                return deep[len(shallow) :]
    return "  "


def starts_line(text: str, offset: int) -> bool:
    return not text[line_start(text, offset) : offset].strip("\ufeff \t\f")


def rest_of_line(text: str, offset: int) -> str:
    return text[offset : line_end(text, offset).start].strip()


def comments_in(text: str, span: Span) -> list[str]:
    if text.find("//", *span) < 0:
        return []
    return [found[1] for found in _STRING_OR_COMMENT.finditer(text, *span) if found[1]]


def without_comments(lines: Iterable[str]) -> list[str]:
    """Strips the comments, and drops the lines that held nothing else."""
    bare = ((line, lexemes.without_comments(line)) for line in lines)
    return [code.rstrip() for line, code in bare if code.strip() or not line]


def without_leading_blanks(lines: Iterable[str]) -> list[str]:
    return list(dropwhile(lambda line: not line, lines))


def with_comments(text: str, span: Span) -> Span:
    """Extends a statement over the comment lines right above it and the comment beside it."""
    start, end = span
    if rest_of_line(text, end).startswith("//"):
        end = line_end(text, end).start
    while starts_line(text, start) and (above := line_start(text, start)):
        above = line_start(text, above - (2 if text.endswith("\r\n", 0, above) else 1))
        if not rest_of_line(text, above).startswith("//"):
            break
        start = text.index("//", above)
    return Span(start, end)


def cut(text: str, span: Span) -> Splice:
    """Removes `span`, and its lines if they hold nothing else."""
    start, end = span
    rest = rest_of_line(text, end)
    if starts_line(text, start) and not rest:
        first = line_start(text, start)
        if text.startswith("\ufeff", first):
            first += 1
        return Splice(first, line_end(text, end).end, "")
    if rest:
        return Splice(start, text.index(rest, end), "")
    return Splice(start, end, "")


def cut_with_gap(text: str, span: Span) -> Splice:
    """Removes `span` as `cut` does. If blank lines set it apart, one of them goes too."""
    splice = cut(text, span)
    above = text[max(splice.start - 80, 0) : splice.start]
    is_whole_lines = text[splice.end - 1] in "\r\n"
    if is_whole_lines and _ENDS_PARAGRAPH.search(above) and not rest_of_line(text, splice.end):
        return splice._replace(end=line_end(text, splice.end).end)
    return splice


def deletion(text: str, span: Span) -> Splice:
    """Removes a statement, but none of the comments in it or beside it."""
    comments = comments_in(text, span)
    if not comments:
        return cut(text, span)
    if rest_of_line(text, span.end):
        comments.append("")
    return replacement(text, span, comments)


def _joined(lines: Sequence[str], indent: str, newline: str) -> str:
    """Joins lines for a place in mid-line: the first gets no indentation, the last no line end."""
    return newline.join([*lines[:1], *(indent + line if line else "" for line in lines[1:])])


def replacement(text: str, span: Span, lines: Sequence[str]) -> Splice:
    """Puts lines in place of a statement, indented as it is."""
    indent = indent_at(text, span.start)
    newline = newline_at(text, span.start)
    ending = "" if lines[-1] else indent  # The rest of the old line follows an empty last line.
    return Splice(*span, _joined(lines, indent, newline) + ending)


def insertion_before(text: str, span: Span, lines: Sequence[str]) -> Splice:
    """Puts lines above a statement and its comments, indented as it is."""
    indent = indent_at(text, span.start)
    newline = newline_at(text, span.start)
    start = with_comments(text, span).start
    if starts_line(text, start) and (first := line_start(text, start)):
        return Splice(first, first, indent + _joined(lines, indent, newline) + newline)
    return Splice(start, start, _joined(lines, indent, newline) + newline + indent)


def insertion_after(text: str, span: Span, lines: Sequence[str]) -> Splice:
    """Puts lines below a statement and the comment beside it, indented as it is."""
    indent = indent_at(text, span.start)
    newline = newline_at(text, span.start)
    end = with_comments(text, span).end
    added = indent + _joined(lines, indent, newline) + newline
    if rest_of_line(text, end) or line_end(text, end).start == len(text):
        return Splice(end, end, newline + added + indent)
    following = line_end(text, end).end
    return Splice(following, following, added)


def dedented(code: str, indent: str) -> list[str]:
    """Splits code that starts at its first word into lines, and takes `indent` off each."""
    first, *rest = split_lines(code)
    lines = [
        line.removeprefix(indent) if line.startswith(indent) else line.lstrip() for line in rest
    ]
    return [first, *(line if line.strip() else "" for line in lines)]


def indented(lines: Iterable[str], indent: str) -> list[str]:
    return [indent + line if line else "" for line in lines]
