"""The harness can fail: with one safeguard broken at a time, it finds a wrong edit."""

import pytest

from affine_lsp.ir.memory import accesses, buffers, locating
from affine_lsp.polyhedral import check
from affine_lsp.polyhedral.legality import proof
from affine_lsp.transforms.fusion import verdicts
from affine_lsp.transforms.loops import attempts
from tests.execution import product
from tests.execution.judge import judge_seeds

pytestmark = pytest.mark.mlir


def break_legality(patch):
    """It goes round the caches, so that no other test sees what it proves."""
    patch.setattr(proof, "reversal", lambda *_: None)
    patch.setattr(check, "_general_verdict", lambda *_: None)
    patch.setattr(verdicts, "_outcome", verdicts._outcome.__wrapped__)
    patch.setattr(attempts, "judge", attempts.judge.__wrapped__)


def break_alias_resolution(patch):
    """Every memref value is taken for a buffer of its own."""
    own = lambda value: buffers.View(buffers.Buffer(value, buffers.Origin.ARGUMENT))  # noqa: E731
    for module in (accesses, locating):
        patch.setattr(module, "view_of", own)


def break_vector_width(patch):
    located = locating._located
    patch.setattr(locating, "_located", lambda *given: located(*given[:3], ()))


@pytest.mark.parametrize(
    ("sabotage", "rewriter", "focus"),
    [
        (break_legality, product.fix_edits, "through_existing_buffer"),
        (break_legality, product.sequence_edits, "free_nest"),
        (break_alias_resolution, product.fix_edits, "through_view"),
        (break_vector_width, product.fix_edits, "vectors"),
    ],
)
def test_a_broken_safeguard_is_caught(sabotage, rewriter, focus, monkeypatch, logged_failures):
    sabotage(monkeypatch)
    reports = (judge_seeds(range(s, s + 8), rewriter, focus) for s in range(0, 400, 8))
    faults = (fault for report in reports for fault in report.faults)
    assert any(fault.reason.startswith("different") for fault in faults)
    logged_failures.clear()
