"""A question costs the same on every run, and a limit that stops it is reported."""

import pytest

import affine_lsp
from affine_lsp.ir.document import Document
from affine_lsp.polyhedral import budget
from affine_lsp.polyhedral.analysis.dependences import carried_dependences
from affine_lsp.polyhedral.relations import conflicts
from tests.enumeration.kernels import kernel_from_seed

KIND = "memref<65536x64xf32>"


def unrolled(times, stride):
    """A parallel loop in which only the last store races."""
    cells = [f"%a[%i * {stride} + {k}, %j] : {KIND}" for k in range(times)]
    body = [f"%v{k} = affine.load {c}\naffine.store %x, {c}" for k, c in enumerate(cells)]
    return "\n".join(
        [
            f"func.func @f(%a: {KIND}, %x: f32) {{",
            "affine.parallel (%i, %j) = (0, 0) to (64, 64) {",
            *body,
            f"%late = affine.load %a[{stride}, %j] : {KIND}",
            "}\nreturn\n}",
        ]
    )


def codes(text):
    return [found.code for found in affine_lsp.check(text, affine_lsp.Settings(SELECTED))]


SELECTED = ("parallel-race", "analysis-skipped")


def test_a_race_is_found_at_the_end_of_a_long_body():
    assert codes(unrolled(300, 300)) == ["parallel-race"]


def test_a_search_that_is_stopped_says_so(monkeypatch):
    monkeypatch.setattr(budget, "_STEP_CHARGE", budget.ANALYSIS.operations)
    assert codes(unrolled(3, 3)) == ["analysis-skipped"]


def cost_of(loop):
    with budget.budget() as account:
        list(carried_dependences(loop))
    return account.spent


def test_a_question_costs_the_same_whatever_the_caches_hold():
    costs = []
    for seed in range(60):
        text = kernel_from_seed(seed).text
        conflicts._interned.cache_clear()
        loops = [top for top in Document(text).nests() if top.name == "affine.for"]
        costs += [(cost_of(loop), cost_of(loop)) for loop in loops]
    assert all(cold == warm for cold, warm in costs)
    assert len(set(costs)) > 10


def test_a_block_inside_another_does_not_depend_on_what_that_has_left():
    with budget.budget(budget.Question(1000)):
        with budget.budget() as inner:
            budget.spend(5000)
        assert inner.spent == 5000
        with pytest.raises(budget.OutOfBudget, match="1,000 operations"):
            budget.spend(5000)
