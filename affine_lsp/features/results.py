"""Describes what features hand to the server and the command line.

Places are offsets in the text.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from affine_lsp.features.setting_entries import SettingEntry
from affine_lsp.settings import Settings, Severity
from affine_lsp.syntax.spans import Span, Splice

_SEVERITIES: dict[str, Severity] = {
    "syntax-error": "error",
    "invalid-ir": "error",
    "out-of-bounds": "warning",
    "uninitialized-read": "warning",
    "parallel-race": "warning",
    "non-normalizable-op": "warning",
    "pass-changed-result": "warning",
    "analysis-skipped": "hint",
}
QUICK_FIX, REFACTORING, FIX_ALL = "quickfix", "refactor.rewrite", "source.fixAll.affine-lsp"
OPTIMIZE = "optimize"


def severity_of(code: str) -> Severity:
    return _SEVERITIES.get(code, "information")


@dataclass(frozen=True, slots=True)
class Related:
    span: Span
    message: str


@dataclass(frozen=True, slots=True)
class Undeclared:
    """Holds what an edit assumes about one function's arguments, though nobody has declared it."""

    function: str
    arguments: tuple[str, ...]  # These must overlap neither each other nor the globals.
    globals: tuple[str, ...]
    strided: tuple[str, ...]  # The `?` strides of these arguments must repeat no element.
    path: str = ""  # It names the file, where a command was given several.


@dataclass(frozen=True, slots=True)
class Share:
    """Fractions of the time that the cost model expects the loops of a function to take."""

    function: str
    spent: float  # in the nests that a finding is about
    saved: float  # by the change that it recommends; 0 if that has no estimate


@dataclass(frozen=True, slots=True)
class Finding:
    """Its messages are plain text and name lines, so it holds for one version of the text."""

    code: str
    span: Span
    message: str
    related: tuple[Related, ...] = ()
    fixable: bool = False
    is_dead_code: bool = False  # editors fade it
    configured_severity: Severity | None = None
    withheld: Undeclared | None = None  # It would be fixable if this were declared.
    saved_cycles: float = field(default=0, compare=False)  # by its change, in one call
    share: Share | None = None
    parts: tuple["Finding", ...] = ()  # the fusions, if it stands for a chain of them

    @property
    def severity(self) -> Severity:
        return self.configured_severity or severity_of(self.code)

    def under(self, settings: Settings) -> "Finding":
        """Returns the finding with the severity that the settings give its code."""
        configured = dict(settings.severity).get(self.code)
        if configured == self.configured_severity:
            return self
        return replace(self, configured_severity=configured)


@dataclass(frozen=True, slots=True)
class Batch:
    """A run of `fix` or `optimize`, which takes too long to be done without a way to stop it."""

    kinds: tuple[str, ...]  # as `fix --only` takes them, or `OPTIMIZE` alone
    within: Span | None = None

    @property
    def optimizes(self) -> bool:
        return OPTIMIZE in self.kinds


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
    step: str | None = None  # as `transform` takes it, for the loop under the cursor
    prompt: str | None = None  # asks for other numbers than those in `step`
    setting: SettingEntry | None = None  # added to the settings file, in place of any splices
    batch: Batch | None = None  # what `splices` does, for a caller that would run it itself
    undeclared: Undeclared | None = None  # what it assumes, beyond what the file declares


@dataclass(frozen=True, slots=True)
class Hover:
    span: Span
    text: str  # marked up; see `prose`


@dataclass(frozen=True, slots=True)
class Hint:
    offset: int
    label: str
    tooltip: str
