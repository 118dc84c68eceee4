"""Describes what the server and its worker tell each other.

A file is named by its serial number.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from affine_lsp.features.results import Batch, Finding
from affine_lsp.features.setting_entries import SettingEntry
from affine_lsp.settings import Settings
from affine_lsp.syntax.spans import Span, Splice


@dataclass(frozen=True)
class Open:
    """It also replaces a file, after a change of settings."""

    file: int
    revision: int
    text: str
    settings: Settings
    last_edit: int
    skipped: Mapping[int, str]  # It says how each nest stopped a worker, by the nest's fingerprint.


@dataclass(frozen=True)
class Edit:
    """Each splice applies to the result of the one before. The file's requests are void."""

    file: int
    revision: int
    splices: list[Splice]


@dataclass(frozen=True)
class Scroll:
    file: int
    visible: Sequence[Span]  # Each pane that shows the file has one.


@dataclass(frozen=True)
class Close:
    file: int


@dataclass(frozen=True)
class HoverAt:
    span: Span


@dataclass(frozen=True)
class PanelAt:
    span: Span
    encoding: str
    centre: int | None = None


@dataclass(frozen=True)
class StepsAt:
    span: Span


@dataclass(frozen=True)
class TryStep:
    span: Span
    step: str
    encoding: str
    with_remedy: bool = False


@dataclass(frozen=True)
class ActionsIn:
    span: Span
    only: tuple[str, ...] | None
    with_edits: bool


@dataclass(frozen=True)
class EditOf:
    """Describes the edit of an action that was on offer in `span`."""

    span: Span
    title: str
    kind: str
    occurrence: int  # This many actions with the same title came before it.


@dataclass(frozen=True)
class HintsIn:
    span: Span


@dataclass(frozen=True)
class RunBatch:
    batch: Batch


@dataclass(frozen=True)
class VerifyAgainst:
    before: str = field(repr=False)


Unprompted = HoverAt | PanelAt | ActionsIn | HintsIn  # Editors ask these as the cursor moves.
Question = Unprompted | StepsAt | TryStep | EditOf | RunBatch | VerifyAgainst


@dataclass(frozen=True)
class Ask:
    request: int
    file: int
    question: Question


@dataclass(frozen=True)
class Cancel:
    request: int


@dataclass(frozen=True)
class Offer:
    """Describes an action, as plain data."""

    title: str
    kind: str
    occurrence: int = 0
    preferred: bool = False
    disabled: str | None = None
    code: str | None = None
    span: Span | None = None
    setting: SettingEntry | None = None
    step: str | None = None  # An example is `tile=32,32`.
    prompt: str | None = None  # This text asks for the step's numbers.
    batch: Batch | None = None
    splices: list[Splice] | None = None


@dataclass(frozen=True)
class Fixed:
    splices: list[Splice]
    notes: Sequence[str] = ()  # They say what an error or a limit left as it was.
    # Each step of `optimize` has its loop, its spelling and its reason.
    steps: Sequence[tuple[str, str, str]] = ()
    remark: str | None = None  # It says why an action that was on offer changes nothing.
    marks: str | None = None  # It says which arguments the edit marks `{llvm.noalias}`.


@dataclass(frozen=True)
class Ready:
    pass


@dataclass(frozen=True)
class Answer:
    request: int
    value: Any = None
    refusal: str | None = None


@dataclass(frozen=True)
class Working:
    """Says how far a long request has come."""

    request: int
    percent: int


def is_warning(finding: Finding) -> bool:
    """Tells whether it is a warning or worse, which no milder finding may crowd out."""
    return finding.severity in ("error", "warning")


@dataclass(frozen=True)
class Advice:
    """Holds the findings other than errors that are worth publishing now."""

    file: int
    revision: int
    findings: list[Finding]  # The important ones come first.
    left_out: int
    settled: Span  # Nothing in here waits to be analysed.
    percent: int  # It is 100 only once nothing waits anywhere.

    @property
    def is_complete(self) -> bool:
        return self.percent == 100


ToWorker = Open | Edit | Scroll | Close | Ask | Cancel
FromWorker = Ready | Answer | Working | Advice
