"""Offsets to the protocol's positions and back.

What the server sends is plain JSON: lsprotocol's classes cost more than the analysis of an edit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lsprotocol import types

from affine_lsp.features.results import Finding
from affine_lsp.syntax.lines import LineIndex
from affine_lsp.syntax.spans import Span, Splice

Json = dict[str, Any]
_SEVERITIES = {"error": 1, "warning": 2, "information": 3, "hint": 4}


@dataclass
class Converter:
    uri: str
    lines: LineIndex
    encoding: str

    def offset(self, position: types.Position) -> int:
        return self.lines.offset(position.line, position.character, self.encoding)

    def span(self, place: types.Range) -> Span:
        return Span(*sorted((self.offset(place.start), self.offset(place.end))))

    def position(self, offset: int) -> Json:
        line, character = self.lines.position(offset, self.encoding)
        return {"line": line, "character": character}

    def width(self, text: str) -> int:
        """Measures a piece of one line."""
        return (
            len(text) if text.isascii() else LineIndex(text).position(len(text), self.encoding)[1]
        )

    def range(self, span: Span | Splice) -> Json:
        return {"start": self.position(span.start), "end": self.position(span.end)}

    def location(self, span: Span) -> Json:
        return {"uri": self.uri, "range": self.range(span)}

    def link(self, offset: int) -> str:
        line, character = self.lines.position(offset, self.encoding)
        return f"{self.uri}#L{line + 1},{character + 1}"

    def edits(self, splices: Sequence[Splice]) -> list[Json]:
        ordered = sorted(splices, key=lambda splice: splice[:2])
        return [{"range": self.range(s), "newText": s.text} for s in map(self._whole, ordered)]

    def _whole(self, splice: Splice) -> Splice:
        """No position lies between a CR and its LF."""
        text, (start, end, new) = self.lines.text, splice
        if start and text.startswith("\r\n", start - 1):
            start, new = start - 1, "\r" + new
        if end and text.startswith("\r\n", end - 1):
            end, new = end + 1, new + "\n"
        return Splice(start, end, new)

    def diagnostic(self, finding: Finding, with_related: bool, with_tags: bool) -> Json:
        diagnostic: Json = {
            "range": self.range(finding.span),
            "severity": _SEVERITIES[finding.severity],
            "code": finding.code,
            "source": "affine-lsp",
            "message": finding.message,
        }
        if finding.related and with_related:
            diagnostic["relatedInformation"] = [
                {"location": self.location(note.span), "message": note.message}
                for note in finding.related
            ]
        if finding.is_dead_code and with_tags:
            diagnostic["tags"] = [types.DiagnosticTag.Unnecessary.value]
        return diagnostic
