"""Gathers the findings of a unit, and of a file."""

from collections.abc import Callable, Iterable
from functools import partial

from affine_lsp.features.corrections import unknown_code_findings
from affine_lsp.features.errors import file_errors, own_errors_in
from affine_lsp.features.forwarding.findings import forwarding_findings
from affine_lsp.features.fusion.findings import fusion_findings
from affine_lsp.features.hazards import hazard_findings
from affine_lsp.features.isolation import isolated
from affine_lsp.features.layouts import layout_findings
from affine_lsp.features.loops.findings import strided_findings
from affine_lsp.features.raising.findings import raisable_findings
from affine_lsp.features.results import Finding
from affine_lsp.features.silencing import is_reported
from affine_lsp.features.spreading import Spread
from affine_lsp.ir.document import Document
from affine_lsp.ir.ops import Op
from affine_lsp.ir.verifier.problems import has_problems
from affine_lsp.syntax.dumps import dump_header
from affine_lsp.syntax.tree import Unit

Progress = Callable[[int, int], None]
_Analysis = tuple[str, tuple[str, ...], Callable[[Op], list[Finding]]]
_OF_LAYOUTS: _Analysis = (
    "normalization",
    ("normalizable-memref", "non-normalizable-op", "normalization-blocked"),
    layout_findings,
)
_OF_ACCESSES: tuple[_Analysis, ...] = (
    ("the warnings", ("out-of-bounds", "uninitialized-read", "parallel-race"), hazard_findings),
    (
        "forwarding",
        ("forwardable-load", "redundant-load", "redundant-copy", "dead-store", "dead-memref"),
        forwarding_findings,
    ),
)
_OF_NESTS: tuple[_Analysis, ...] = (
    *_OF_ACCESSES,
    ("fusion", ("fusable-loops", "fusion-blocked"), fusion_findings),
    ("the search for strided accesses", ("strided-access",), strided_findings),
    ("the search for nests worth raising", ("raisable-loop",), raisable_findings),
)


def advice_in(document: Document, unit: Unit) -> list[Finding]:
    """Returns all findings but errors. A nest with an error gets none, and a loop none on parts."""
    if unit.inner:
        return _advice(document, unit, [_OF_LAYOUTS])
    return _advice(document, unit, _OF_NESTS if unit.whole else [*_OF_NESTS, _OF_LAYOUTS])


def advice_on_accesses(document: Document, unit: Unit) -> list[Finding]:
    """Returns the part of `advice_in` that is quick to find, and that typing changes most often."""
    return _advice(document, unit, () if unit.inner else _OF_ACCESSES)


def _advice(document: Document, unit: Unit, analyses: Iterable[_Analysis]) -> list[Finding]:
    top, findings = document.op(unit), list[Finding]()
    if top is None or (not unit.inner and has_problems(top)):
        return findings
    for subject, codes, find in analyses:
        if document.settings.reports(*codes):
            findings += isolated(subject, top, find)
    return [finding for finding in findings if is_reported(document, finding.code, finding.span)]


def _findings_of(document: Document, unit: Unit) -> list[Finding]:
    errors = [e for e in own_errors_in(document, unit) if is_reported(document, e.code, e.span)]
    return errors + advice_in(document, unit)


def findings_in(
    document: Document, progress: Progress | None = None, spread: Spread = map
) -> list[Finding]:
    """Returns all findings in order. No unit needs another's, so `spread` may share them out."""
    if findings := file_errors(document):
        return [finding.under(document.settings) for finding in findings]
    findings = [finding.under(document.settings) for finding in unknown_code_findings(document)]
    units = sorted(document.units_and_parts(), key=lambda unit: unit.start)
    for done, found in enumerate(spread(partial(_findings_of, document), units), 1):
        findings += (finding.under(document.settings) for finding in found)
        if progress:
            progress(done, len(units))
    if any(map(dump_header, document.tree.sections)):
        # Loading the verifier takes a tenth of the time that a small file does.
        from affine_lsp.features.verification.dumps import dump_steps

        findings += (finding for step in dump_steps(document) for finding in step)
    return sorted(findings, key=lambda finding: finding.span)
