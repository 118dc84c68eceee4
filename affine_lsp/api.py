"""The Python API. Analyses are imported on first use, so that every command starts quickly."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from affine_lsp.settings import Settings


@dataclass(frozen=True)
class Position:
    """Both count from 1; columns count characters."""

    line: int
    column: int


@dataclass(frozen=True)
class RelatedLocation:
    message: str
    start: Position
    end: Position


@dataclass(frozen=True)
class Diagnostic:
    code: str
    severity: str
    message: str
    fixable: bool
    start: Position
    end: Position
    related: tuple[RelatedLocation, ...] = ()


def _settings(settings: Settings | Mapping[str, Any] | None) -> Settings:
    return settings if isinstance(settings, Settings) else Settings().updated(settings or {})


def check(text: str, settings: Settings | Mapping[str, Any] | None = None) -> list[Diagnostic]:
    """All findings, in the order of the text. A mapping has the keys of `affine-lsp.toml`."""
    from affine_lsp.features.diagnostics import findings_in
    from affine_lsp.ir.document import Document

    document = Document(text, _settings(settings))

    def position(offset: int) -> Position:
        line, column = document.lines.position(offset)
        return Position(line + 1, max(column + 1 - (not line and text[:1] == "\ufeff"), 1))

    return [
        Diagnostic(
            finding.code,
            finding.severity,
            finding.message,
            finding.fixable,
            position(finding.span.start),
            position(finding.span.end),
            tuple(RelatedLocation(r.message, *map(position, r.span)) for r in finding.related),
        )
        for finding in findings_in(document)
    ]


def fix(text: str, settings: Settings | Mapping[str, Any] | None = None) -> str:
    """The text with every preferred action applied. A section with errors stays as it is."""
    from affine_lsp.features.fixing import fix_document
    from affine_lsp.ir.document import Document

    document = Document(text, _settings(settings))
    fix_document(document)
    return document.text
