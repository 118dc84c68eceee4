"""Indents lines by the regions around them, and trims their ends."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from affine_lsp.syntax.braces import match_braces
from affine_lsp.syntax.formatting.directives import is_directive
from affine_lsp.syntax.formatting.spacing import has_grammar, spaces_in
from affine_lsp.syntax.formatting.words import long_bodies, parts_outside
from affine_lsp.syntax.lexemes import comment_in
from affine_lsp.syntax.lines import has_line_break, line_end, line_start
from affine_lsp.syntax.spans import Span, Splice
from affine_lsp.syntax.statements import Kind, Statement, scan_statements
from affine_lsp.syntax.tree import MAX_NESTING

_INDENT = 2
_CONTINUATION = 4
_TAB = 4  # A tab counts as this many columns where the old indentation of two lines is compared.
_LINE_BREAK = re.compile(r"\r\n?|\n")
_INDENTATION = re.compile(r"[ \t]*")
_STARTS_UNINDENTED = (")", "]", "}", "{", "else")


@dataclass(frozen=True)
class _Gap:
    """Holds the blank lines and comments between two statements, or at either end of a region."""

    span: Span
    indent: int  # The region's ops have this indentation.
    # What follows the gap has this indentation, or None if it stays where it is.
    next_indent: int | None
    before: Statement | None  # These two are None where there is none, or where it has an error.
    after: Statement | None


class Layout:
    """Lays out one section whose braces pair up. `errors` are the sorted offsets of its errors.

    Statements that do not touch `within` are skipped. A blank line is emptied, unless the cursor
    is on it: then it is indented for typing. A line is known by the offset at which it starts.
    """

    def __init__(
        self, text: str, section: Span, errors: Sequence[int], within: Span, cursor: int | None
    ) -> None:
        self._text = text
        self._section = section
        self._errors = errors
        self._within = within
        self._cursor_line = None if cursor is None else line_start(text, cursor)
        self._braces = match_braces(text, *section)
        self._new_indents: dict[int, int] = {}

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
        at, previous = span.start, None
        for statement in statements:
            own = outer if statement.kind is Kind.LABEL else indent
            sound = None if self._has_own_error(statement) else statement
            if self._within.touches(at, statement.end):
                between = Span(at, statement.start)
                yield from self._gap(_Gap(between, indent, own if sound else None, previous, sound))
                if sound and statement.kind is not Kind.METADATA:
                    yield from self._statement(statement, own, depth)
                    if not self._may_continue(previous, between):
                        yield from spaces_in(self._text, statement)
            at, previous = statement.end, sound
        yield from self._gap(_Gap(Span(at, span.end), indent, outer, previous, None))

    def _may_continue(self, previous: Statement | None, gap: Span) -> bool:
        """Tells whether the text after a gap may really be the rest of an unknown op's line."""
        is_unknown = previous is not None and not has_grammar(previous)
        return is_unknown and not has_line_break(self._text, *gap)

    def _line_start(self, offset: int) -> int:
        start = line_start(self._text, offset)
        return 1 if start == 0 and self._text.startswith("\ufeff") else start

    def _indentation(self, line: int) -> Span:
        found = _INDENTATION.match(self._text, line)
        assert found
        return Span(*found.span())

    def _old_indent(self, line: int) -> int:
        return len(self._text[line : self._indentation(line).end].expandtabs(_TAB))

    def _new_indent(self, line: int) -> int:
        return self._new_indents.get(line, self._old_indent(line))

    def _indented(self, line: int, width: int) -> Splice:
        self._new_indents[line] = width
        return Splice(*self._indentation(line), " " * width)

    def _is_blank(self, line: int) -> bool:
        return self._indentation(line).end == line_end(self._text, line).start

    def _trimmed(self, end: int, follows_unknown_op: bool) -> Iterator[Splice]:
        """Trims a line that has code or a comment. MLIR ends some ops with a space or two."""
        line = self._text[self._line_start(end) : end]
        blank = line[len(line.rstrip(" \t")) :]
        if not blank or blank == line:
            return
        if comment := comment_in(line):
            is_kept = bool(is_directive(comment))
        else:
            is_kept = follows_unknown_op and blank in (" ", "  ")
        if not is_kept:
            yield Splice(end - len(blank), end, "")

    def _gap(self, gap: _Gap) -> Iterator[Splice]:
        """Lays out blank lines and comments, and indents what follows them."""
        text, (start, end) = self._text, gap.span
        follows_unknown_op = gap.before is not None and not has_grammar(gap.before)
        breaks = list(_LINE_BREAK.finditer(text, start, end))
        for each in breaks:
            yield from self._trimmed(each.start(), follows_unknown_op)
        if end == len(text):
            yield from self._trimmed(end, follows_unknown_op)
        lines = [each.end() for each in breaks]
        if start == self._section.start and start <= (first := self._line_start(start)):
            lines.insert(0, first)

        def is_comment(line: int) -> bool:
            code = self._indentation(line).end
            return code < end and text.startswith("//", code)

        for are_comments, run in groupby(lines, is_comment):
            if are_comments:
                yield from self._comments(list(run), gap)
                continue
            for line in run:
                if self._is_blank(line):
                    yield self._indented(line, gap.indent if line == self._cursor_line else 0)
                elif self._indentation(line).end == end and gap.next_indent is not None:
                    yield self._indented(line, gap.next_indent)

    def _comments(self, lines: list[int], gap: _Gap) -> Iterator[Splice]:
        """Indents a run of comment lines like the code.

        Directives for FileCheck are often aligned on purpose, among themselves or at the margin.
        So a run that has one moves only if it stood level with an op beside it.
        """
        if any(is_directive(self._text, self._indentation(line).end) for line in lines):
            old, *others = {self._old_indent(line) for line in lines}
            neighbours = (each for each in (gap.before, gap.after) if each)
            if others or not old or not any(self._starts_at(each, old) for each in neighbours):
                return
        for line in lines:
            yield self._indented(line, gap.indent)

    def _starts_at(self, statement: Statement, column: int) -> bool:
        """Tells whether an op is the first thing on its line, and was indented by that much."""
        line = self._line_start(statement.start)
        is_first = self._indentation(line).end == statement.start
        return statement.kind is Kind.OP and is_first and self._old_indent(line) == column

    def _statement(self, statement: Statement, indent: int, depth: int) -> Iterator[Splice]:
        parts = parts_outside(Span(statement.start, statement.end), statement.regions)
        yield from self._continuations(statement, parts[0])
        for region, following in zip(statement.regions, parts[1:]):
            if self._within.touches(*region):
                outer = self._indent_around(statement, region, indent)
                inside = Span(region.start + 1, region.end - 1)
                yield from self._statements(inside, outer + _INDENT, outer, depth + 1)
            yield from self._continuations(statement, following)

    def _continuations(self, statement: Statement, part: Span) -> Iterator[Splice]:
        """Moves an op's further lines along with its first, so that their alignment stays."""
        text = self._text
        if not has_line_break(text, *part):
            return
        first, is_known = self._line_start(statement.start), has_grammar(statement)
        for piece in parts_outside(part, long_bodies(text, part)):
            for line_break in _LINE_BREAK.finditer(text, *piece):
                yield from self._trimmed(line_break.start(), follows_unknown_op=not is_known)
                line = line_break.end()
                code = self._indentation(line).end
                offset = self._old_indent(line) - self._old_indent(first)
                if offset <= 0:
                    hangs = is_known and not text.startswith(_STARTS_UNINDENTED, code)
                    offset = _CONTINUATION if hangs else 0
                if self._is_blank(line):
                    is_typed_on = line == self._cursor_line
                    width = self._new_indent(first) + offset if is_typed_on else 0
                    yield self._indented(line, width)
                elif not is_directive(text, code):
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
