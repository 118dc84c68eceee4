"""Formats a file, a range of it, or what has just been typed."""

import re
from collections.abc import Iterable, Iterator

from affine_lsp.features.errors import errors_in, file_errors
from affine_lsp.features.results import Finding
from affine_lsp.ir.document import Document
from affine_lsp.syntax.braces import match_braces
from affine_lsp.syntax.dumps import is_dump
from affine_lsp.syntax.formatting.directives import column_check_in
from affine_lsp.syntax.formatting.layout import Layout
from affine_lsp.syntax.lexemes import SPACES
from affine_lsp.syntax.lines import line_end, line_start
from affine_lsp.syntax.spans import Span, Splice, apply_splices
from affine_lsp.syntax.tree import Body

TRIGGERS = ("\n", "}")
_NOTHING = Splice(0, 0, "")


def _why_kept_whole(document: Document) -> str | None:
    if refusals := file_errors(document):
        return f"left untouched: {refusals[0].message}"
    if is_dump(document.text):
        return "it is an IR dump, and was left as it is"
    if (check := column_check_in(document.text)) is not None:
        line = document.lines.line_of(check) + 1
        return f"it is a lit test that checks a column on line {line}, and was left as it is"
    return None


def _syntax_errors(document: Document, section: Body, within: Span) -> Iterator[list[Finding]]:
    """Yields the syntax errors of each unit that touches the range, a unit at a time."""
    for body in section.walk():
        for unit in body.units:
            if within.touches(unit.start, unit.end):
                yield [each for each in errors_in(document, unit) if each.code == "syntax-error"]


def _final_line_end(text: str) -> Splice:
    """Returns the edit that ends the last line as the first one is ended."""
    if not text[line_start(text, len(text)) :].strip(SPACES):
        return _NOTHING
    first = re.search(r"\r\n?|\n", text)
    return Splice(len(text), len(text), first[0] if first else "\n")


def _end_of_line_before(text: str, line: int) -> int:
    """Returns where the line break starts that comes just before the offset `line`."""
    return line - 2 if text.endswith("\r\n", 0, line) else line - 1


def _whole_lines(text: str, span: Span) -> Span:
    """Widens a selection to whole lines. One that ends at the start of a line leaves that out."""
    end = span.end
    if span.start < end == line_start(text, end):
        end = _end_of_line_before(text, end)
    return Span(line_start(text, span.start), line_end(text, end).start)


def _steps(document: Document, lines: Span, cursor: int | None) -> Iterator[Splice]:
    for section in document.tree.sections:
        if not (section.is_balanced and lines.touches(section.start, section.end)):
            continue
        errors: list[int] = []
        for found in _syntax_errors(document, section, lines):
            errors += (each.span.start for each in found)
            yield _NOTHING
        span = Span(section.start, section.end)
        for edit in Layout(document.text, span, sorted(errors), lines, cursor).splices():
            yield edit if lines.start <= edit.start and edit.end <= lines.end else _NOTHING


def formatting_steps(document: Document, selection: Span | None = None) -> Iterator[Splice]:
    """Yields the edits, with many that change nothing, so that other work can go between."""
    text = document.text
    if _why_kept_whole(document):
        return
    if selection:
        yield from _steps(document, _whole_lines(text, selection), None)
        return
    yield from _steps(document, Span(0, len(text)), None)
    if document.tree.sections[-1].is_balanced:
        yield _final_line_end(text)


def typing_steps(document: Document, cursor: int, typed: str) -> Iterator[Splice]:
    """After a line break, formats the two lines. After a `}`, formats all that it closes."""
    text = document.text
    if _why_kept_whole(document):
        return
    start = line_start(text, cursor)
    if typed == "}":
        section = document.tree.body_at(cursor).section
        ends = match_braces(text, section.start, section.end).ends
        start = next((opening for opening, end in ends.items() if end == cursor), start)
    elif start:
        start = _end_of_line_before(text, start)
    yield from _steps(document, Span(line_start(text, start), line_end(text, cursor).start), cursor)


def changes_among(text: str, steps: Iterable[Splice]) -> list[Splice]:
    """Returns the steps that change the text, in its order."""
    return sorted({each for each in steps if text[each.start : each.end] != each.text})


def formatted(document: Document) -> str:
    return apply_splices(document.text, changes_among(document.text, formatting_steps(document)))


def why_left_alone(document: Document) -> list[str]:
    """Says which parts of the file the formatter does not touch, and why."""
    if reason := _why_kept_whole(document):
        return [reason]
    notes, whole = [], Span(0, len(document.text))
    for section in document.tree.sections:
        errors = (each for found in _syntax_errors(document, section, whole) for each in found)
        if error := next(errors, None):
            line = document.lines.line_of(error.span.start) + 1
            notes.append(f"the code around line {line} was left as it is: {error.message}")
    return notes
