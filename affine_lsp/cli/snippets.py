"""Prints a finding for people: its message, then the lines of source that it points at."""

import unicodedata

import click

from affine_lsp.cli.files import BOM, place_of
from affine_lsp.cli.terminal import printable
from affine_lsp.features.ranking.shares import share_text
from affine_lsp.features.results import Finding
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Span

_COLOURS = {"error": "red", "warning": "yellow", "information": "cyan", "hint": "green"}
_MAX_WIDTH, _LEAD = 160, 60  # A long line is cut to this width, with this much before the mark.


def _shown(source: str) -> str:
    return printable(source.replace("\t", "    ").replace("\f", " ").replace(BOM, ""))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    visible = (char for char in text if unicodedata.category(char) not in ("Mn", "Me", "Cf"))
    return sum(1 + (unicodedata.east_asian_width(char) in "WF") for char in visible)


def _excerpt(lines: LineIndex, span: Span) -> tuple[str, int, int]:
    """Returns the span's first line as it is shown, and the indent and width of its mark."""
    text, line = lines.text, lines.line_of(span.start)
    first = lines.starts[line]
    last = lines.starts[line + 1] if line + 1 < len(lines.starts) else len(text)
    while last > first and text[last - 1] in "\r\n":
        last -= 1
    start = min(span.start, last)
    left = first if last - first <= _MAX_WIDTH else max(first, start - _LEAD)
    right = min(last, left + _MAX_WIDTH)
    end = max(min(span.end, right), start)
    before = "…" * (left > first) + _shown(text[left:start])
    marked = _shown(text[start:end])
    after = _shown(text[end:right]) + "…" * (right < last)
    return (before + marked + after).rstrip(), _width(before), max(_width(marked), 1)


def finding_text(path: str, lines: LineIndex, finding: Finding, colour: bool) -> str:
    def paint(text: str, shade: str | None = "blue") -> str:
        return click.style(text, fg=shade, bold=True) if colour else text

    shade = _COLOURS[finding.severity]
    marks = [(finding.span, "^", "", shade)]
    marks += [(note.span, "-", printable(note.message), "blue") for note in finding.related]
    marks.sort(key=lambda mark: mark[0])
    margin = " " * len(str(lines.line_of(marks[-1][0].start) + 1))
    bar = paint(f"{margin} |")
    line, column = place_of(lines, finding.span.start)
    rows = [
        paint(f"{finding.severity}[{finding.code}]", shade)
        + paint(f": {printable(finding.message)}", None),
        f"{margin}{paint('-->')} {printable(path)}:{line}:{column}",
        bar,
    ]
    previous: tuple[int, str] | None = None
    for span, sign, label, mark_shade in marks:
        number = lines.line_of(span.start) + 1
        source, indent, width = _excerpt(lines, span)
        if previous and number > previous[0] + 1:
            rows.append(paint("..."))
        if previous != (number, source):
            rows.append(f"{paint(f'{number:>{len(margin)}} |')} {source}".rstrip())
        previous = number, source
        rows.append(f"{bar} {' ' * indent}{paint(f'{sign * width} {label}'.rstrip(), mark_shade)}")
    if finding.share:
        rows.append(f"{margin} {paint('=')} {printable(share_text(finding.share))}")
    if finding.fixable:
        rows.append(f"{margin} {paint('=')} fixable with `affine-lsp fix`")
    return "\n".join(rows) + "\n\n"
