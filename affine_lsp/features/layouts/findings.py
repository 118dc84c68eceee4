"""Gathers the three diagnostics about layouts."""

from itertools import islice

from affine_lsp.features.layouts import buffers
from affine_lsp.features.layouts.blocking import (
    NON_NORMALIZABLE,
    is_told_at_the_op,
    reported_blockers,
)
from affine_lsp.features.layouts.buffers import name_of, span_of
from affine_lsp.features.layouts.reasons import action_on, chain, obstacle, why
from affine_lsp.features.results import Finding, Related
from affine_lsp.features.wording.prose import code, listed, plain
from affine_lsp.ir.ops import Op
from affine_lsp.ir.reading.reader import counted
from affine_lsp.transforms.normalization.group import Blocker
from affine_lsp.transforms.normalization.shapes import Defect
from affine_lsp.transforms.normalization.slots import Slot
from affine_lsp.transforms.normalization.verdicts import LayoutVerdict, report_on

NORMALIZABLE = "normalizable-memref"
_MAX_RELATED = 8


def layout_findings(top: Op) -> list[Finding]:
    report = report_on(top)
    findings = [found for head, verdict in report.heads for found in _at_head(verdict, head)]
    for op in report.blockers:
        if reported := reported_blockers(op):
            findings.append(_blocking(op, reported))
    return findings


def _at_head(verdict: LayoutVerdict, head: Slot) -> list[Finding]:
    group = verdict.group
    if group.is_normalizable:
        return [_normalizable(verdict, head)]
    if group.fault and group.fault.defect is Defect.TOO_HARD:
        message = f"normalization of {name_of(head)} was skipped: {obstacle(verdict, head)}"
        return [Finding("analysis-skipped", span_of(head), plain(message))]
    if not verdict.is_worth_reporting or is_told_at_the_op(verdict, head):
        return []
    return [_blocked(verdict, head)]


def _normalizable(verdict: LayoutVerdict, head: Slot) -> Finding:
    group = verdict.group
    parts = [
        buffers.mapping(group, head),
        buffers.padding(group, head),
        *buffers.assumptions([verdict]),
    ]
    message = f"{name_of(head)} can be normalized to {buffers.new_type(group, head)}: "
    related = tuple(
        Related(op.name_span, plain(f"normalizing {buffers.interface_change([op])}"))
        for op in verdict.interfaces[:_MAX_RELATED]
    )
    message += "; ".join(filter(None, parts))
    is_fixable = not buffers.is_left_to_the_editor(verdict)
    if not is_fixable:
        change = buffers.interface_change(verdict.interfaces)
        message += f"; it {change}, so {code('fix')} leaves it ({code('keep-public-signatures')})"
    return Finding(NORMALIZABLE, span_of(head), plain(message), related, is_fixable)


def _blocked(verdict: LayoutVerdict, head: Slot) -> Finding:
    related = []
    if not verdict.group.fault:
        steps, nearest, _ = chain(verdict, head)
        related = [Related(op.name_span, plain(f"{name} {verb}")) for op, name, verb in steps]
        others = (found[0] for op, found in verdict.blockers_by_op.items() if op is not nearest.op)
        for blocker in (nearest, *islice(others, _MAX_RELATED)):
            message = f"{code(blocker.op.name)} {action_on(blocker, name_of(blocker.slot))}"
            related.append(Related(blocker.op.name_span, plain(message)))
    message = f"{name_of(head)} cannot be normalized: {obstacle(verdict, head)}"
    return Finding("normalization-blocked", span_of(head), plain(message), tuple(related))


def _blocking(op: Op, blockers: list[tuple[Blocker, LayoutVerdict]]) -> Finding:
    first, verdict = blockers[0]
    names = list(dict.fromkeys(name_of(blocker.slot) for blocker, _ in blockers))
    heads = dict.fromkeys(verdict.head_near(blocker.slot) for blocker, verdict in blockers)
    related = tuple(
        Related(span_of(head), plain(f"{name_of(head)} keeps its layout"))
        for head in islice(heads, _MAX_RELATED)
    )
    others = dict.fromkeys(other for b, v in blockers for other in v.ops_like(b) if other is not op)
    related += tuple(
        Related(other.name_span, plain(f"this {code(op.name)} is in the way too"))
        for other in islice(others, _MAX_RELATED)
    )
    subject = (
        f"{code(op.name)}, here and in {counted(len(others), 'more place')},"
        if others
        else code(op.name)
    )
    message = f"{subject} keeps {listed(names)} from being normalized: {why(first, verdict.group)}"
    return Finding(NON_NORMALIZABLE, op.name_span, plain(message), related)
