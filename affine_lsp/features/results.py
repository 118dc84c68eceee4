"""What features hand to the server and the command line. Places are offsets in the text."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from affine_lsp.syntax.spans import Span, Splice

Severity = Literal["error", "warning", "information", "hint"]
_SEVERITIES: dict[str, Severity] = {
    "syntax-error": "error",
    "invalid-ir": "error",
    "out-of-bounds": "warning",
    "uninitialized-read": "warning",
    "parallel-race": "warning",
    "non-normalizable-op": "warning",
    "analysis-skipped": "hint",
}
QUICK_FIX, REFACTORING, FIX_ALL = "quickfix", "refactor.rewrite", "source.fixAll.affine-lsp"


def severity_of(code: str) -> Severity:
    return _SEVERITIES.get(code, "information")


@dataclass(frozen=True, slots=True)
class Related:
    span: Span
    message: str


@dataclass(frozen=True, slots=True)
class Finding:
    """Its messages are plain text and name lines, so it holds for one version of the text."""

    code: str
    span: Span
    message: str
    related: tuple[Related, ...] = ()
    fixable: bool = False
    is_dead_code: bool = False  # editors fade it

    @property
    def severity(self) -> Severity:
        return severity_of(self.code)


@dataclass(frozen=True, slots=True)
class Action:
    title: str
    kind: str
    # Builds and verifies the edit, or raises `EditRefused`. Call it before the text changes.
    splices: Callable[[], list[Splice]] = field(default=list, compare=False)
    preferred: bool = False
    disabled: str | None = None  # the reason
    code: str | None = None  # of the diagnostic that a quick fix answers
    span: Span | None = None  # of that diagnostic


@dataclass(frozen=True, slots=True)
class Hover:
    span: Span
    text: str  # marked up; see `prose`


@dataclass(frozen=True, slots=True)
class Hint:
    offset: int
    label: str
    tooltip: str
