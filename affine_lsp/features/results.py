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
    spent: float  # This share is spent in the nests that a finding is about.
    saved: float  # Its change would save this share, which is 0 if there is no estimate.


@dataclass(frozen=True, slots=True)
class Finding:
    """Its messages are plain text and name lines, so it holds for one version of the text."""

    code: str
    span: Span
    message: str
    related: tuple[Related, ...] = ()
    fixable: bool = False
    is_dead_code: bool = False  # Editors fade such code.
    configured_severity: Severity | None = None
    withheld: Undeclared | None = None  # It would be fixable if this were declared.
    saved_cycles: float = field(default=0, compare=False)  # Its change saves this much in one call.
    share: Share | None = None
    parts: tuple["Finding", ...] = ()  # If it stands for a chain, these are the fusions.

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

    kinds: tuple[str, ...]  # They are spelled as for `fix --only`, or are `OPTIMIZE` alone.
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
    disabled: str | None = None  # This is the reason why it cannot be taken.
    code: str | None = None  # A quick fix answers the diagnostic with this code.
    span: Span | None = None  # That diagnostic has this span.
    # It is spelled as for `transform`, and is for the loop under the cursor.
    step: str | None = None
    prompt: str | None = None  # This text asks for other numbers than those in `step`.
    # The action adds this to the settings file, and has no splices.
    setting: SettingEntry | None = None
    # This says what `splices` does, for a caller that would run it itself.
    batch: Batch | None = None
    undeclared: Undeclared | None = None  # The action assumes this beyond what the file declares.


@dataclass(frozen=True, slots=True)
class Hover:
    span: Span
    text: str  # It has the markup of `prose`.


@dataclass(frozen=True, slots=True)
class Hint:
    offset: int
    label: str
    tooltip: str
