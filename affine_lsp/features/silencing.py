"""Which findings the settings, `ignore` comments and lit's `expected-error` lines keep quiet."""

import re
from collections.abc import Iterator

from affine_lsp.editing.whitespace import indent_at, newline_at
from affine_lsp.ir.op_table import TERMINATORS
from affine_lsp.ir.ops import Source
from affine_lsp.syntax.lexemes import comment_in
from affine_lsp.syntax.lines import LineIndex, line_end, line_start
from affine_lsp.syntax.spans import Span, Splice

_ERRORS = ("syntax-error", "invalid-ir")
_IGNORE = re.compile(r"//\s*affine-lsp:\s*ignore\s*\[([^]]*)\]")
_CODE = re.compile(r"[^\s,]+")
_EXPECTED = re.compile(r"expected-(error|note|remark|warning)(?:-re)?\s*(?:@([-+]\d{1,6}|\w+))?")
_REACH = 50  # A comment may stand this many lines from the finding that it is about.


def is_reported(document: Source, code: str, span: Span) -> bool:
    if not document.settings.reports(code) or is_ignored(document, code, span):
        return False
    return code not in _ERRORS or not _is_announced(document, span)


def ignored_codes(text: str, within: Span) -> Iterator[Span]:
    """Yields the words that the ignore comments on these lines list."""
    at = within.start
    while (at := text.find("affine-lsp:", at, within.end)) >= 0:
        start, at = line_start(text, at), line_end(text, at).start
        for found in _IGNORE.finditer(text, at - len(comment_in(text[start:at])), at):
            yield from (Span(*word.span()) for word in _CODE.finditer(text, *found.span(1)))


def ignore_comment(document: Source, code: str, span: Span) -> Splice:
    """It goes above the finding's line, unless a comment there has to stay next to that line."""
    text, lines = document.text, document.lines
    line, comment = lines.line_of(span.start), f"// affine-lsp: ignore[{code}]"
    above = comment_in(lines.line_text(line - 1)) if line else ""
    if not line or _IGNORE.search(above) or _EXPECTED.search(above):
        end = line_end(text, span.start).start
        return Splice(end, end, f" {comment}")
    start = lines.starts[line]
    return Splice(start, start, indent_at(text, start) + comment + newline_at(text, start))


def _is_near(lines: LineIndex, word: str, first: int, last: int) -> bool:
    after = last + _REACH + 1
    end = lines.starts[after] if after < len(lines.starts) else len(lines.text)
    return lines.text.find(word, lines.starts[max(first - _REACH, 0)], end) >= 0


def is_ignored(document: Source, code: str, span: Span) -> bool:
    lines = document.lines
    line = lines.line_of(span.start)
    if not _is_near(lines, "affine-lsp:", line, line):
        return False
    op = document.op_at(span.start)
    for own in {line, lines.line_of(op.start) if op else line}:
        above = lines.line_text(own - 1).lstrip(" \t\f\ufeff") if own else ""
        comments = comment_in(lines.line_text(own)) + (above if above.startswith("//") else "")
        if any(code in _CODE.findall(codes) for codes in _IGNORE.findall(comments)):
            return True
    return False


def _is_announced(document: Source, span: Span) -> bool:
    """MLIR may blame any line of the op, and the parent for a terminator that does not fit it."""
    lines = document.lines
    unit = document.tree.unit_at(span.start)
    around = Span(unit.start, unit.end) if unit else span
    if not _is_near(lines, "expected-error", *map(lines.line_of, around)):
        return False
    op = document.op_at(span.start)
    first, last = map(lines.line_of, op.span if op else around)
    places = [(first, last)]
    if op and op.is_broken:  # The parser may notice only at the next token.
        places.append((last + 1, last + 1))
    if op and op.name in TERMINATORS and op.parent:
        places.append((lines.line_of(op.parent.start),) * 2)
    return any(
        low <= target <= high for low, high in places for target in _announced(lines, low, high)
    )


def _announced(lines: LineIndex, first: int, last: int) -> Iterator[int]:
    """Yields the lines on which the comments around `first` to `last` expect an error."""
    count = len(lines.starts)
    for line in range(max(first - _REACH, 0), min(last + _REACH + 1, count)):
        text = lines.line_text(line)
        for kind, where in _EXPECTED.findall(comment_in(text)) if "expected-" in text else ():
            if kind != "error":
                continue
            if where in ("above", "below"):
                step = 1 if where == "below" else -1
                target = line + step
                while 0 <= target < count and _EXPECTED.search(lines.line_text(target)):
                    target += step
                yield target
            else:
                yield line + (int(where) if where.startswith(("+", "-")) else 0)
