"""Compares two appearances of a function. It says "different" only where the dump shows enough."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from affine_lsp.equivalence.assumptions import Condition
from affine_lsp.equivalence.model.interface import Version
from affine_lsp.equivalence.model.spelling import text_of
from affine_lsp.features.results import Finding
from affine_lsp.features.verification.functions import problem_in, verify_function
from affine_lsp.features.verification.passes.evidence import Evidence
from affine_lsp.features.verification.passes.snapshots import Appearance
from affine_lsp.features.verification.passes.tracks import Tracks
from affine_lsp.features.verification.verdicts import Verdict
from affine_lsp.ir.document import editable
from affine_lsp.ir.ops import Op

ADD_SCOPE = "add -mlir-print-ir-module-scope and -mlir-disable-threading"
_PRETTY_LOCATION = re.compile(r"(?:\S:[0-9]+:[0-9]+|\[unknown\])\r?$", re.MULTILINE)


def _first_problem(ops: Iterable[Op]) -> tuple[Op, Finding] | None:
    return next(((op, problem) for op in ops if (problem := problem_in(op))), None)


def _describe(op: Op, problem: Finding) -> str:
    line = editable(op.scope.document).lines.line_of(problem.span.start) + 1
    return f"line {line}: {problem.message}"


def _unreadable(old: list[Op], new: list[Op], is_complete: bool) -> str | None:
    """Returns why the versions cannot be compared, if the fault may not be the pass's.

    MLIR prints no syntax errors, so those come from a flag, from other output or from a cut.
    """
    before, after = _first_problem(old), _first_problem(new)
    if before and after:
        is_pretty = _PRETTY_LOCATION.search(text_of(before[0]))
        cause = "dump without -mlir-pretty-debuginfo" if is_pretty else _describe(*before)
        return f"neither its input nor its output can be read: {cause}"
    if before:
        return f"its input cannot be read: {_describe(*before)}"
    if after and (after[1].code == "syntax-error" or not is_complete):
        return f"its output cannot be read: {_describe(*after)}"
    return None


def _missing_global(version: Version, reached: list[Op]) -> str | None:
    """Returns a global that the dump does not show. A pass may have folded its value."""
    uses = (op for each in reached for op in each.walk() if op.name == "memref.get_global")
    return next((op.symbol for op in uses if not version.definitions.resolve(op.symbol, op)), None)


def _missing_callee(version: Version, reached: list[Op], declared: frozenset[str]) -> str | None:
    """Returns a callee that runs take for any function, though it may have a harmless body."""
    calls = (op for each in reached for op in each.walk() if op.name == "func.call")
    unknown = (op.symbol for op in calls if not version.definitions.resolve(op.symbol, op))
    return next((symbol for symbol in unknown if symbol[1:] not in declared), None)


def compare_appearances(
    name: str,
    old: Appearance,
    new: Appearance,
    tracks: Tracks,
    evidence: Evidence,
    conditions: Sequence[Condition],
) -> Verdict:
    before, after = map(Version, (old.op, new.op), tracks.definitions(old, new))
    verdict = verify_function(name, before, after, conditions)
    if verdict.verdict == "equivalent":
        return verdict
    olds, news = (each.definitions.reached_from(each.function) for each in (before, after))
    for reached, each in ((olds, old), (news, new)):
        if any(op.scope.document is not each.snapshot.document for op in reached):
            # A place may be in a callee, and so in another file of the folder.
            verdict = replace(verdict, before=old.op.name_span, after=new.op.name_span)
    if reason := _unreadable(olds, news, new.snapshot.section.is_balanced):
        return Verdict(name, "unknown", reason, old.op.name_span, new.op.name_span)
    if verdict.verdict == "unknown" or _first_problem(news):
        return verdict
    if old.snapshot.may_be_overwritten or new.snapshot.may_be_overwritten:
        message = "unnamed modules overwrite each other's files; name them, or dump to one file"
        return replace(verdict, verdict="unknown", message=f"{message}: {verdict.message}")
    if verdict.is_about_signature:
        return replace(verdict, verdict="unknown")  # Many passes are meant to change signatures.
    if symbol := _missing_global(before, olds):
        message = (
            f"the dump does not show `{symbol}`, whose value the pass may have used; {ADD_SCOPE}"
        )
        return Verdict(name, "unknown", message, old.op.name_span, new.op.name_span)
    for version, reached in ((before, olds), (after, news)):
        if symbol := _missing_callee(version, reached, evidence.declared):
            doubt = f"the dump does not show `{symbol}` beside its caller ({ADD_SCOPE})"
            message = f"{doubt}; if that could be any function, {verdict.message}"
            return replace(verdict, verdict="unknown", message=message)
    return verdict
