"""This is the Python API.

Analyses are imported on first use, so that every command starts quickly.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any

from affine_lsp.measure.errors import BenchError
from affine_lsp.settings import MAX_THREADS, Settings, SettingsError
from affine_lsp.syntax.weights import Abridged, abridge_text, hidden_length

if TYPE_CHECKING:
    from os import PathLike

    from affine_lsp.ir.document import Document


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


@dataclass(frozen=True)
class Verdict:
    """It is about one function.

    For a dump it is also about one pass, and both places are in the dump.
    """

    function: str
    verdict: str  # It is "equivalent", "different" or "unknown".
    message: str
    before: Position | None = None
    after: Position | None = None
    pass_name: str | None = None


@dataclass(frozen=True)
class Measurement:
    """Holds what `bench` found for one version."""

    function: str
    seconds: float  # This is the least time of one call.
    spread: float  # The median round was slower by this fraction.
    speedup: float  # It is this many times as fast as the first version.
    same_results: bool | None  # It is None if the first version's own results vary between runs.


class VerifyError(ValueError):
    """There is nothing to compare: the first text is invalid, has no function or is no dump."""


def _position(document: "Document", offset: int) -> Position:
    line, column = document.lines.position(offset)
    column += hidden_length(document.text, offset - column, offset)
    return Position(line + 1, max(column + 1 - (not line and document.text[:1] == "\ufeff"), 1))


class StepRefused(Exception):
    """`transform` did not prove the step legal. The message says why, and any way out."""


def _settings(settings: Settings | Mapping[str, Any] | None) -> Settings:
    if isinstance(settings, Settings):
        return settings
    if not isinstance(settings, Mapping | None):
        raise SettingsError(f"expected a Settings or a mapping, found {settings!r}")
    return Settings().updated(settings or {})


def _source(text: str) -> Abridged:
    if not isinstance(text, str):
        raise TypeError(f"expected the text of a file as a str, found a {type(text).__name__}")
    return abridge_text(text)


def check(text: str, settings: Settings | Mapping[str, Any] | None = None) -> list[Diagnostic]:
    """Returns all findings, in the order of the text.

    A mapping has the keys of `affine-lsp.toml`.
    """
    from affine_lsp.features.diagnostics import findings_in
    from affine_lsp.ir.document import Document

    source = _source(text)
    document = Document(source.text, _settings(settings))
    position = partial(_position, document)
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
    """Returns the text with every preferred action applied.

    A section with errors stays as it is.
    """
    from affine_lsp.features.fixing import fix_document
    from affine_lsp.ir.document import Document

    source = _source(text)
    document = Document(source.text, _settings(settings))
    fix_document(document)
    return source.restored(document.text)


def format(text: str) -> str:
    """Returns the text indented and spaced as MLIR prints it. Only white space changes."""
    from affine_lsp.features.formatting import formatted
    from affine_lsp.ir.document import Document

    source = _source(text)
    return source.restored(formatted(Document(source.text)))


def optimize(text: str, settings: Settings | Mapping[str, Any] | None = None) -> str:
    """Returns the text after the steps, fusions and forwarding that should make it fastest."""
    from affine_lsp.features.optimizing.rounds import optimize_document
    from affine_lsp.ir.document import Document

    source = _source(text)
    document = Document(source.text, _settings(settings))
    optimize_document(document)
    return source.restored(document.text)


def verify(
    before: str,
    after: str | None = None,
    settings: Settings | Mapping[str, Any] | None = None,
    *,
    assume: str | Sequence[str] = (),
) -> list[Verdict]:
    """Returns a verdict for each function of `before`. Alone, `before` is an IR dump.

    `assume` limits the inputs by conditions such as `%n >= 0`.
    """
    from affine_lsp.equivalence.assumptions import BadCondition, read_condition
    from affine_lsp.features.verification.dumps import dump_verdicts
    from affine_lsp.features.verification.pairs import verdicts_between
    from affine_lsp.features.verification.verdicts import CannotVerify
    from affine_lsp.ir.document import Document

    first, second = _source(before), _source("" if after is None else after)
    old = Document(first.text, _settings(settings))
    new = old if after is None else Document(second.text, old.settings)
    try:
        conditions = list(map(read_condition, [assume] if isinstance(assume, str) else assume))
        if after is None:
            verdicts = list(dump_verdicts(old, conditions))
        else:
            verdicts = list(verdicts_between(old, new, conditions))
    except BadCondition as error:
        raise VerifyError(str(error)) from None
    except CannotVerify as error:
        place = f"line {_position(old, error.span.start).line}: " if error.span else ""
        raise VerifyError(f"{place}{error}") from None
    return [
        Verdict(
            each.function,
            each.verdict,
            each.message,
            _position(old, each.before.start) if each.before else None,
            _position(new, each.after.start) if each.after else None,
            each.pass_name,
        )
        for each in verdicts
    ]


def transform(
    text: str, line: int | str, step: str, settings: Settings | Mapping[str, Any] | None = None
) -> str:
    """Returns the text after one step, such as `tile=32,32`, on a loop or a load.

    `line` is the line on which that starts, or a path of names such as `@gemm/%i/%k`.
    Raises `StepRefused`, or `ValueError` if the step is malformed or there is no such loop.
    """
    from affine_lsp.editing.checking import EditRefused
    from affine_lsp.features.transforming.single_step import transform_document
    from affine_lsp.ir.document import Document
    from affine_lsp.transforms.steps.catalogue import parse_step
    from affine_lsp.transforms.steps.paths import parse_loop_name

    source = _source(text)
    document = Document(source.text, _settings(settings))
    try:
        loop = parse_loop_name(line) if isinstance(line, str) else line
        transform_document(document, loop, parse_step(step))
    except EditRefused as refusal:
        raise StepRefused(str(refusal)) from None
    return source.restored(document.text)


def bench(
    *versions: str,
    function: str | None = None,
    sizes: Sequence[int] = (),
    scalars: Sequence[int] = (),
    threads: int = 1,
    noalias: bool = False,
    llvm_bin: "str | PathLike[str] | None" = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
) -> list[Measurement]:
    """Builds each text with the installed LLVM, runs it, and compares it with the first.

    The options are the flags of `affine-lsp bench`. Raises `BenchError` if the tools are missing,
    or if a version cannot be built or run.
    """
    from affine_lsp.measure.building import Options
    from affine_lsp.measure.comparing import Request, compare_versions
    from affine_lsp.measure.processes import limits_of
    from affine_lsp.measure.toolchain import find_toolchain

    if not versions or not all(isinstance(each, str) for each in versions):
        raise TypeError("bench takes one or more texts, each as an argument of its own")
    if not (isinstance(threads, int) and 1 <= threads <= MAX_THREADS):
        raise ValueError(f"`threads` has to be a whole number from 1 to {MAX_THREADS}")
    if not all(limit is None or 0 < limit < inf for limit in (time_limit, memory_limit)):
        raise ValueError("a limit has to be positive and finite")
    options = Options(noalias, threads, limits_of(time_limit, memory_limit))
    request = Request(function, tuple(sizes), tuple(scalars))
    found = compare_versions(versions, request, find_toolchain(llvm_bin), options)
    measurements = []
    for number, timing in enumerate((found.first, *found.others), 1):
        if isinstance(timing, BenchError):
            raise BenchError(f"version {number}: {timing}")
        speedup, is_same = found.first.seconds / timing.seconds, found.same_results(timing)
        measurements.append(
            Measurement(found.kernel.name, timing.seconds, timing.spread, speedup, is_same)
        )
    return measurements
