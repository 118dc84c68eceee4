"""Indents lines by the regions around them, and trims their ends."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from affine_lsp.syntax.braces import match_braces
from affine_lsp.syntax.formatting.spacing import has_grammar, spaces_in
from affine_lsp.syntax.formatting.words import long_bodies
from affine_lsp.syntax.lexemes import comment_in
from affine_lsp.syntax.lines import has_line_break, line_end, line_start
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.statements import Kind, Statement, scan_statements
from affine_lsp.syntax.tree import MAX_NESTING

INDENT, CONTINUATION = 2, 4
_TAB = 4  # columns, where the old indentation of two lines is compared
_LINE_BREAK = re.compile(r"\r\n?|\n")
_INDENTATION = re.compile(r"[ \t]*")
# Lines for lit and FileCheck, such as `// CHECK-NEXT:`, are often aligned on purpose.
_is_directive = re.compile(r"//[ \t]*(?!TODO|FIXME|NOTE)[A-Z][A-Z0-9_-]+(?:\{\w+\})?:").match
_STARTS_UNINDENTED = (")", "]", "}", "{", "else")


class Layout:
    """Lays out one section whose braces pair up. `errors` are the sorted offsets of its errors.

    A blank line is emptied, unless the cursor is on it: then it is indented for typing.
    """

    def __init__(
        self, text: str, section: Span, errors: Sequence[int], within: Span, cursor: int | None
    ) -> None:
        self._cursor_line = None if cursor is None else line_start(text, cursor)
        self._text, self._section, self._errors, self._within = text, section, errors, within
        self._braces = match_braces(text, *section)
        self._new_indents: dict[int, int] = {}  # by the start of the line

    def splices(self) -> Iterator[Splice]:
        """Yields edits in no order. Some change nothing, and some lie outside the range."""
        return self._statements(self._section, indent=0, outer=0, depth=0)

    def _error_count(self, start: int, end: int) -> int:
        return bisect_left(self._errors, end) - bisect_left(self._errors, start)

    def _has_own_error(self, statement: Statement) -> bool:
        inner = sum(self._error_count(each.start + 1, each.end - 1) for each in statement.regions)
        is_broken = self._error_count(statement.start, statement.end + 1) > inner
        return is_broken or statement.kind is Kind.JUNK

    def _statements(self, span: Span, indent: int, outer: int, depth: int) -> Iterator[Splice]:
        """Lays out a section, or the inside of a region whose labels and `}` are at `outer`."""
        statements = list(scan_statements(self._text, *span, self._braces))
        if depth > MAX_NESTING or (depth and any(map(self._has_own_error, statements))):
            return
        at, keeps_space = span.start, False
        for statement in statements:
            own = outer if statement.kind is Kind.LABEL else indent
            is_kept = self._has_own_error(statement)
            if self._within.touches(at, statement.end):
                gap = Span(at, statement.start)
                yield from self._gap(gap, indent, None if is_kept else own, keeps_space)
                if not is_kept and statement.kind is not Kind.METADATA:
                    yield from self._statement(statement, own, depth)
            at, keeps_space = statement.end, not has_grammar(statement)
        yield from self._gap(Span(at, span.end), indent, outer, keeps_space)

    def _line_start(self, offset: int) -> int:
        start = line_start(self._text, offset)
        return start + (start == 0 and self._text.startswith("\ufeff"))

    def _indentation(self, line: int) -> Span:
        found = _INDENTATION.match(self._text, line)
        assert found
        return Span(*found.span())

    def _old_indent(self, line: int) -> int:
        return len(self._text[slice(*self._indentation(line))].expandtabs(_TAB))

    def _new_indent(self, line: int) -> int:
        return self._new_indents.get(line, self._old_indent(line))

    def _indented(self, line: int, width: int) -> Splice:
        self._new_indents[line] = width
        return Splice(*self._indentation(line), " " * width)

    def _trimmed(self, end: int, keeps_space: bool) -> Iterator[Splice]:
        """Trims a line that has code or a comment. MLIR ends some ops with a space or two."""
        line = self._text[self._line_start(end) : end]
        blank = line[len(line.rstrip(" \t")) :]
        if blank and blank != line:
            comment = comment_in(line)
            if not (_is_directive(comment) if comment else keeps_space and blank in (" ", "  ")):
                yield Splice(end - len(blank), end, "")

    def _trimmed_lines(self, span: Span, keeps_space: bool) -> tuple[list[Splice], list[int]]:
        """Returns the edits to the line ends in the span, and the lines that start in it."""
        breaks = list(_LINE_BREAK.finditer(self._text, *span))
        edits = [edit for each in breaks for edit in self._trimmed(each.start(), keeps_space)]
        return edits, [each.end() for each in breaks]

    def _gap(self, gap: Span, indent: int, last: int | None, keeps_space: bool) -> Iterator[Splice]:
        """Lays out blank lines and comments, and indents what follows them by `last`."""
        text = self._text
        edits, lines = self._trimmed_lines(gap, keeps_space)
        yield from edits
        if gap.start == self._section.start and gap.start <= (first := self._line_start(gap.start)):
            lines.insert(0, first)
        if gap.end == len(text):
            yield from self._trimmed(gap.end, keeps_space)
        for line in lines:
            code = self._indentation(line).end
            if code == line_end(text, line).start:
                yield self._indented(line, indent if line == self._cursor_line else 0)
            elif code < gap.end and text.startswith("//", code) and not _is_directive(text, code):
                yield self._indented(line, indent)
            elif code == gap.end and last is not None:
                yield self._indented(line, last)

    def _statement(self, statement: Statement, indent: int, depth: int) -> Iterator[Splice]:
        cuts = [
            statement.start,
            *(at for region in statement.regions for at in region),
            statement.end,
        ]
        for start, end in list(pairwise(cuts))[::2]:
            yield from self._continuations(statement, Span(start, end))
            region = next((each for each in statement.regions if each.start == end), None)
            if region and self._within.touches(*region):
                outer = self._indent_around(statement, region, indent)
                inside = Span(region.start + 1, region.end - 1)
                yield from self._statements(inside, outer + INDENT, outer, depth + 1)
        yield from spaces_in(self._text, statement)

    def _continuations(self, statement: Statement, part: Span) -> Iterator[Splice]:
        """Moves an op's further lines along with its first, so that their alignment stays."""
        if not has_line_break(self._text, *part):
            return
        first, is_known = self._line_start(statement.start), has_grammar(statement)
        bodies = list(long_bodies(self._text, part))
        cuts = [part.start, *(at for body in bodies for at in body), part.end]
        for start, end in list(pairwise(cuts))[::2]:
            edits, lines = self._trimmed_lines(Span(start, end), not is_known)
            yield from edits
            for line in lines:
                code, offset = (
                    self._indentation(line).end,
                    self._old_indent(line) - self._old_indent(first),
                )
                if offset <= 0:
                    hangs = is_known and not self._text.startswith(_STARTS_UNINDENTED, code)
                    offset = CONTINUATION if hangs else 0
                if code == line_end(self._text, line).start:
                    yield self._indented(line, 0)
                elif not _is_directive(self._text, code):
                    yield self._indented(line, self._new_indent(first) + offset)

    def _indent_around(self, statement: Statement, region: Span, indent: int) -> int:
        """Returns where a region's `}` goes: under its op, or under the line that has its `{`.

        MLIR prints the second way for some unknown ops, so such a region stays as it is found.
        """
        opening, closing = self._line_start(region.start), self._line_start(region.end - 1)
        if has_grammar(statement) or opening <= statement.start or opening == closing:
            return indent
        is_under_opening = self._old_indent(opening) == self._old_indent(closing)
        return self._new_indent(opening) if is_under_opening else indent
