"""The harness can fail: with one safeguard broken at a time, it finds a wrong edit."""

from functools import partial

import pytest

from affine_lsp import Settings
from affine_lsp.features.verification import pairs
from affine_lsp.features.verification.verdicts import Verdict
from affine_lsp.ir.memory import accesses, buffers, locating
from affine_lsp.polyhedral import check
from affine_lsp.polyhedral.legality import proof
from affine_lsp.transforms.fusion import verdicts
from affine_lsp.transforms.raising.ranges import Ranges
from affine_lsp.transforms.steps import plans
from tests.execution import product
from tests.execution.judge import FALSE_VERDICT, judge_seeds

pytestmark = pytest.mark.mlir


def break_legality(patch):
    """It goes round the caches, so that no other test sees what it proves."""
    patch.setattr(proof, "reversal", lambda *_: None)
    patch.setattr(check, "_general_verdict", lambda *_: None)
    patch.setattr(verdicts, "_outcome", verdicts._outcome.__wrapped__)
    patch.setattr(plans, "_extended", plans._extended.__wrapped__)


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
    reports = (
        judge_seeds(range(s, s + 8), rewriter, focus, verifies=False) for s in range(0, 400, 8)
    )
    faults = (fault for report in reports for fault in report.faults)
    assert any(fault.reason.startswith("different") for fault in faults)
    logged_failures.clear()


def test_a_verify_that_compares_texts_is_caught(monkeypatch):
    def by_text(name, before, after, conditions):
        old, new = (each.function.scope.document.text for each in (before, after))
        return Verdict(name, "equivalent" if old == new else "different", "the texts differ")

    monkeypatch.setattr(pairs, "verify_function", by_text)
    report = judge_seeds(range(2), product.fix_edits, "through_temporary")
    assert report.verdicts["different"] == len(report.faults) > 0
    assert all(fault.reason.startswith(FALSE_VERDICT) for fault in report.faults)


def test_trusting_undeclared_arguments_by_default_is_caught(monkeypatch):
    monkeypatch.setattr(Settings, "for_edits", lambda settings: settings)
    edits = partial(product.fix_edits, distinct=None)
    reports = (judge_seeds(range(s, s + 8), edits, "siblings", verifies=False) for s in (0, 8, 16))
    assert any(fault.reason.startswith("different") for each in reports for fault in each.faults)


def test_raising_a_division_of_a_negative_number_is_caught(monkeypatch):
    monkeypatch.setattr(Ranges, "is_nonnegative", lambda *_: True)
    report = judge_seeds(range(8), product.raising_edits, "signed_subscripts", verifies=False)
    assert any(fault.reason.startswith(("different", "leaves")) for fault in report.faults)
