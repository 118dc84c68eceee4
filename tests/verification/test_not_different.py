"""Pairs that look different and are not. Each file in `not_different/` has those of one kind.

A `// =====` line separates the pairs, each of which starts with a comment that says why.
"""

from pathlib import Path

import pytest

import affine_lsp
from affine_lsp.equivalence.doubts import Doubt
from affine_lsp.equivalence.model.interface import Version
from affine_lsp.equivalence.model.spelling import Definitions
from affine_lsp.equivalence.witnesses.results import NoDifference
from affine_lsp.equivalence.witnesses.search import find_difference
from affine_lsp.ir.symbols import resolve_symbol
from tests.verification.replay import functions_in
from tests.verification.test_pairs import SEPARATOR, versions_in


def pairs_in(folder):
    return [
        pytest.param(case.split(SEPARATOR)[0], after, id=f"{path.stem}-{number}")
        for path in sorted((Path(__file__).parent / folder).glob("*.mlir"))
        for number, case in enumerate(path.read_text(encoding="utf-8").split("// =====\n"))
        for _, after in versions_in(case)
    ]


def searched(before, after):
    """Gives what the runs alone find for each function, since a proof would spare them."""
    definitions, news = Definitions(resolve_symbol), functions_in(after)
    return [
        find_difference(
            Version(old, definitions), Version(news[name], definitions), Doubt(""), True
        )
        for name, old in functions_in(before).items()
    ]


@pytest.mark.parametrize(("before", "after"), pairs_in("not_different"))
def test_no_run_shows_a_difference(before, after):
    assert [
        each.message for each in affine_lsp.verify(before, after) if each.verdict == "different"
    ] == []
    assert [each for each in searched(before, after) if not isinstance(each, NoDifference)] == []


def test_an_unknown_verdict_says_whether_both_versions_ran():
    before = """func.func @f(%A: memref<4xi32>, %k: index) -> i32 {
      %x = memref.load %A[%k] : memref<4xi32>
      return %x : i32
    }"""
    ran, stuck, undefined = (
        searched(before.replace("%x =", first), before.replace("%x =", second))[0]
        for first, second in (
            ("%x =", "%x ="),
            ("%x =", '"npu.sync"() : () -> () %x ='),
            ("memref.dealloc %A : memref<4xi32> %x =", "%x ="),
        )
    )
    assert (ran.has_run, ran.obstacle, ran.undefined) == (True, None, None)
    assert (stuck.has_run, stuck.obstacle.op.name) == (False, "npu.sync")
    assert (undefined.has_run, undefined.undefined.step.op.name) == (False, "memref.load")
