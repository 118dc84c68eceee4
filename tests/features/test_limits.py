"""A limit or a failure costs the finding that meets it, and never gives a wrong one."""

import gc
from functools import cache
from pathlib import Path

import pytest

import affine_lsp
from affine_lsp.features import diagnostics, hazards
from affine_lsp.features.dependence_report import dependence_report
from affine_lsp.ir.document import Document
from affine_lsp.polyhedral import budget
from affine_lsp.transforms.fusion import verdicts

EXAMPLES = Path(__file__).parents[2] / "examples"
CASES = sorted((Path(__file__).parents[1] / "cases").glob("f*.mlir"))


def findings(text):
    return {(found.code, found.start.line) for found in affine_lsp.check(text)}


def forget_results():
    """A result that was found under one budget would hide what another does."""
    kind = type(cache(print))
    for each in gc.get_objects():
        if type(each) is kind and each.__module__.startswith("affine_lsp."):
            each.cache_clear()


@pytest.mark.parametrize("operations", [1, 40, 150, 400])
def test_a_small_budget_gives_a_skip_and_no_new_finding(operations, monkeypatch):
    texts = [path.read_text() for path in CASES]
    with monkeypatch.context() as patch:
        patch.setattr(budget, "MAX_OPERATIONS", operations)
        forget_results()
        starved = list(map(findings, texts))
    forget_results()
    assert any(code == "analysis-skipped" for found in starved for code, _ in found)
    for text, found in zip(texts, starved):
        assert {each for each in found if each[0] != "analysis-skipped"} <= findings(text)


def test_without_a_budget_deps_is_inexact_but_misses_nothing(monkeypatch):
    text = (EXAMPLES / "dependences.mlir").read_text()
    with monkeypatch.context() as patch:
        patch.setattr(budget, "MAX_OPERATIONS", 1)
        starved = dependence_report(Document(text.replace("64", "61")))
    exact = dependence_report(Document(text))

    def edges(report):
        return {(d["source"]["line"], d["sink"]["line"], d["depth"]) for d in report["dependences"]}

    assert edges(exact) < edges(starved)
    assert [loop["parallel"] for loop in starved["loops"]] == [None, None]


def test_a_failing_analysis_is_logged_and_the_others_go_on(monkeypatch, logged_failures):
    text = (EXAMPLES / "forwarding.mlir").read_text()
    expected = findings(text)
    monkeypatch.setattr(hazards, "overrun_of", lambda access: 1 / 0)
    assert findings(text) == expected
    assert "ZeroDivisionError" in logged_failures[0]
    logged_failures.clear()


def test_select_runs_only_the_analyses_that_it_needs(monkeypatch):
    monkeypatch.setattr(verdicts, "_context", None)
    document = Document(
        (EXAMPLES / "fusion.mlir").read_text(), affine_lsp.Settings(("dead-store",))
    )
    assert diagnostics.findings_in(document) == []
