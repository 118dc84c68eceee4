"""Formats a file, a range of it, or what has just been typed."""

import re
from collections.abc import Iterable, Iterator

from affine_lsp.features.errors import errors_in, file_errors
from affine_lsp.features.results import Finding
from affine_lsp.ir.document import Document
from affine_lsp.syntax.braces import match_braces
from affine_lsp.syntax.dumps import is_dump
from affine_lsp.syntax.formatting.layout import Layout
from affine_lsp.syntax.lines import line_end, line_start
from affine_lsp.syntax.spans import Span, Splice, apply_splices
from affine_lsp.syntax.tree import Body

TRIGGERS = ("\n", "}")
_NOTHING = Splice(0, 0, "")


def _syntax_errors(document: Document, section: Body, within: Span) -> Iterator[list[Finding]]:
    """Yields those of each unit that touches the range."""
    for body in section.walk():
        for unit in (unit for unit in body.units if within.touches(unit.start, unit.end)):
            yield [each for each in errors_in(document, unit) if each.code == "syntax-error"]


def _final_line_end(text: str) -> Splice:
    if not text[line_start(text, len(text)) :].strip(" \t\ufeff"):
        return _NOTHING
    first = re.search(r"\r\n?|\n", text)
    return Splice(len(text), len(text), first[0] if first else "\n")


def _whole_lines(text: str, span: Span) -> Span:
    """A selection that ends at the start of a line does not include that line."""
    ends_a_line = span.start < span.end == line_start(text, span.end)
    end = (
        span.end - (2 if text.startswith("\r\n", span.end - 2) else 1) if ends_a_line else span.end
    )
    return Span(line_start(text, span.start), line_end(text, end).start)


def formatting_steps(
    document: Document, within: Span | None = None, cursor: int | None = None
) -> Iterator[Splice]:
    """Yields the edits, with many that change nothing, so that other work can go between.

    A dump is a record of what MLIR printed, and stays as it is.
    """
    text = document.text
    if file_errors(document) or is_dump(text):
        return
    lines = _whole_lines(text, within) if within else Span(0, len(text))
    for section in document.tree.sections:
        if not (section.is_balanced and lines.touches(section.start, section.end)):
            continue
        errors: list[int] = []
        for found in _syntax_errors(document, section, lines):
            errors += (each.span.start for each in found)
            yield _NOTHING
        layout = Layout(text, Span(section.start, section.end), sorted(errors), lines, cursor)
        for edit in layout.splices():
            yield edit if lines.start <= edit.start and edit.end <= lines.end else _NOTHING
    if within is None and document.tree.sections[-1].is_balanced:
        yield _final_line_end(text)


def changes_among(text: str, steps: Iterable[Splice]) -> list[Splice]:
    return sorted({each for each in steps if text[each.start : each.end] != each.text})


def typing_steps(document: Document, cursor: int, typed: str) -> Iterator[Splice]:
    """After a line break, formats the two lines. After a `}`, formats all that it closes."""
    text = document.text
    start = line_start(text, cursor)
    if typed == "}":
        section = document.tree.body_at(cursor).section
        ends = match_braces(text, section.start, section.end).ends
        start = next((opening for opening, end in ends.items() if end == cursor), start)
    elif start:
        start = line_start(text, start - (2 if text.startswith("\r\n", start - 2) else 1))
    # The range reaches past the start of the cursor's line, so that this line is part of it.
    end = max(line_end(text, cursor).start, min(line_start(text, cursor) + 1, len(text)))
    return formatting_steps(document, Span(start, end), cursor)


def formatted(document: Document) -> str:
    return apply_splices(document.text, changes_among(document.text, formatting_steps(document)))


def why_left_alone(document: Document) -> list[str]:
    """Says which parts of the file the formatter does not touch because it cannot read them."""
    if refusals := file_errors(document):
        return [f"left untouched: {refusals[0].message}"]
    notes, whole = [], Span(0, len(document.text))
    for section in () if is_dump(document.text) else document.tree.sections:
        errors = (each for found in _syntax_errors(document, section, whole) for each in found)
        if error := next(errors, None):
            line = document.lines.line_of(error.span.start) + 1
            notes.append(f"the code around line {line} was left as it is: {error.message}")
    return notes
