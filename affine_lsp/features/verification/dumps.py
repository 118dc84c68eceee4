"""Verifies the passes of an IR dump: as verdicts for `verify`, and as findings for an editor."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from affine_lsp.equivalence.assumptions import Condition
from affine_lsp.features.errors import file_errors
from affine_lsp.features.results import Finding, Related
from affine_lsp.features.silencing import is_reported
from affine_lsp.features.verification.functions import check_conditions
from affine_lsp.features.verification.passes.blame import PassVerdict, pass_verdicts
from affine_lsp.features.verification.passes.snapshots import Snapshot, snapshots_in
from affine_lsp.features.verification.verdicts import CannotVerify, Verdict
from affine_lsp.ir.document import Document
from affine_lsp.syntax.dumps import is_dump
from affine_lsp.syntax.spans import Span

CODE = "pass-changed-result"


def snapshots_of_dump(document: Document) -> list[Snapshot]:
    """Raises `CannotVerify` if the text is no dump."""
    if not is_dump(document.text):
        raise CannotVerify(
            "this is not the output of -mlir-print-ir-after-all; to compare two files, give both"
        )
    for error in file_errors(document):
        raise CannotVerify(error.message)
    return list(snapshots_in(document))


def verdicts_along(
    snapshots: Sequence[Snapshot], conditions: Sequence[Condition] = ()
) -> Iterator[PassVerdict]:
    """Raises `CannotVerify` unless the snapshots show some function before and after a pass."""
    step, appearances = None, (each for snapshot in snapshots for each in snapshot.appearances)
    check_conditions(conditions, [each.op for each in appearances if each.has_body])
    for step in filter(None, pass_verdicts(snapshots, conditions)):
        yield step
    if step is None:
        raise CannotVerify(
            "the dump shows no function both before and after a pass: "
            "use -mlir-print-ir-before-all and -mlir-print-ir-after-all"
        )


def dump_verdicts(document: Document, conditions: Sequence[Condition] = ()) -> Iterator[Verdict]:
    """Yields a verdict for each function and pass. Raises `CannotVerify` if there is none."""
    return (step.verdict for step in verdicts_along(snapshots_of_dump(document), conditions))


def unchecked_pass(snapshots: Sequence[Snapshot]) -> str | None:
    """Returns the first pass, if the dump starts with its output."""
    for snapshot in snapshots:
        if any(each.has_body for each in snapshot.appearances):
            return snapshot.pass_name if snapshot.is_after and not snapshot.has_failed else None
    return None


def skipped_verification(document: Document, span: Span, message: str) -> list[Finding]:
    """Returns the finding for a part of a dump that is not verified, unless it is silenced.

    Editors list no hints among their problems, so it is information unless the settings say else.
    """
    finding = Finding("analysis-skipped", span, message).under(document.settings)
    shown = replace(finding, configured_severity=finding.configured_severity or "information")
    return [shown] if is_reported(document, finding.code, span) else []


def _header_span(step: PassVerdict) -> Span:
    header = step.after.header or step.before.header
    return header.span if header else step.after.root.name_span


def _difference(document: Document, step: PassVerdict) -> list[Finding]:
    verdict = step.verdict
    places = ((verdict.before, "before the pass"), (verdict.after, "after the pass"))
    finding = Finding(
        CODE,
        _header_span(step),
        f"`{verdict.pass_name}` changes what `@{verdict.function}` computes: {verdict.message}",
        tuple(Related(span, message) for span, message in places if span),
    )
    return [finding.under(document.settings)] if is_reported(document, CODE, finding.span) else []


def dump_steps(document: Document) -> Iterator[list[Finding]]:
    """Yields the findings of a dump after each comparison, so that other work can go between.

    Each function gets a warning for the first pass that changes it. Each header gets at most one
    note that its pass was not decided.
    """
    if not (document.settings.reports(CODE) and is_dump(document.text)):
        return
    changed, undecided = set[str](), set[Snapshot]()
    for step in pass_verdicts(list(snapshots_in(document))):
        if step and step.verdict.verdict == "different" and step.verdict.function not in changed:
            changed.add(step.verdict.function)
            yield _difference(document, step)
        elif step and step.verdict.verdict == "unknown" and step.after not in undecided:
            undecided.add(step.after)
            subject = f"`@{step.verdict.function}` after {step.verdict.pass_name}"
            message = f"{subject} is neither proven right nor shown wrong: {step.verdict.message}"
            yield skipped_verification(document, _header_span(step), message)
        else:
            yield []
