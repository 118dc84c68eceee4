"""Picks the ops in a layout's way that get a finding: one for each op name and group of buffers."""

from affine_lsp.ir.ops import Op
from affine_lsp.ir.symbols import function_of
from affine_lsp.syntax.op_names import UPSTREAM_DIALECTS
from affine_lsp.transforms.normalization.downstream import can_be_listed, is_listed
from affine_lsp.transforms.normalization.group import Blocker, Reason
from affine_lsp.transforms.normalization.slots import Slot
from affine_lsp.transforms.normalization.verdicts import LayoutVerdict, report_on

NON_NORMALIZABLE = "non-normalizable-op"
OPAQUE = (Reason.UNKNOWN_USER, Reason.UNKNOWN_MAKER, Reason.NAMES_SYMBOL)


def listing_would_help(blocker: Blocker) -> bool:
    """Tells whether the op is in the way only because `normalizable-ops` lacks it."""
    op = blocker.op
    is_downstream = op.name.partition(".")[0] not in UPSTREAM_DIALECTS
    return blocker.reason in OPAQUE and is_downstream and can_be_listed(op) and not is_listed(op)


def reported_blockers(op: Op) -> list[tuple[Blocker, LayoutVerdict]]:
    """Returns those of the op's blockers that no earlier op of its name stands for."""
    return [
        (blocker, verdict)
        for blocker, verdict in report_on(op.top).blockers.get(op, ())
        if verdict.is_worth_reporting and next(iter(verdict.ops_like(blocker))) is op
    ]


def is_told_at_the_op(verdict: LayoutVerdict, head: Slot) -> bool:
    """A finding on a downstream op nearby says all that one on the buffer would."""
    if not head.op.scope.document.settings.reports(NON_NORMALIZABLE):
        return False
    function = head.op if head.is_declared else function_of(head.op)
    return any(
        listing_would_help(blocker) and function_of(blocker.op) is function
        for blocker in verdict.first_blockers
    )
