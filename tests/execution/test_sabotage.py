"""The harness can fail: with one safeguard broken at a time, it finds a wrong edit."""

import pytest

from affine_lsp.ir.memory import accesses, buffers
from affine_lsp.polyhedral import check
from affine_lsp.transforms.fusion import verdicts
from tests.execution import product
from tests.execution.judge import judge_seeds

pytestmark = pytest.mark.mlir


def break_legality(patch):
    patch.setattr(check, "reversal", lambda *_: None)
    patch.setattr(verdicts, "_outcome", verdicts._outcome.__wrapped__)  # No other test may see it.


def break_alias_resolution(patch):
    """Every memref value is taken for a buffer of its own."""
    own = lambda value: buffers.View(buffers.Buffer(value, buffers.Origin.ARGUMENT))  # noqa: E731
    patch.setattr(accesses, "view_of", own)


def break_vector_width(patch):
    located = accesses._located
    patch.setattr(accesses, "_located", lambda *given: located(*given[:3], ()))


@pytest.mark.parametrize("sabotage", [break_legality, break_alias_resolution, break_vector_width])
def test_a_broken_safeguard_is_caught(sabotage, monkeypatch, logged_failures):
    sabotage(monkeypatch)
    reports = (judge_seeds(range(s, s + 20), product.fix_edits) for s in range(0, 400, 20))
    faults = (fault for report in reports for fault in report.faults)
    assert any(fault.reason.startswith("different") for fault in faults)
    logged_failures.clear()
