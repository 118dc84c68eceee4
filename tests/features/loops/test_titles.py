"""What a title says of loops has to hold in the analysis of the text that the action gives."""

import re
from copy import copy
from pathlib import Path

import pytest

from affine_lsp.features.actions import actions_in
from affine_lsp.features.loops.titles import name_of
from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.domains import body_domain, is_affine_loop
from affine_lsp.polyhedral.analysis.parallelism import Nature, parallelism_of
from affine_lsp.syntax.spans import apply_splices
from affine_lsp.transforms.steps.attempts import region_of_loop, root_of
from tests.permissive import PERMISSIVE

REWRITES = Path(__file__).parents[2] / "rewrites"
FIXTURES = """fusion/transposed fusion/transposing-for-little fusion/keeps-tiling loops/other-steps
    traps/view-passed-for-its-size traps/parallel-variables-bound-each-other loops/imperfect"""
# As mlir-opt prints them, the loops of both nests have the same names, in another role.
SAME_NAMES = """\
func.func @f(%A: memref<64x64xf32>, %x: memref<64xf32>, %y: memref<64xf32>) {
  affine.for %arg1 = 0 to 64 {
    affine.for %arg2 = 0 to 64 {
      %0 = affine.load %x[%arg1] : memref<64xf32>
      affine.store %0, %A[%arg1, %arg2] : memref<64x64xf32>
    }
  }
  affine.for %arg1 = 0 to 64 {
    affine.for %arg2 = 0 to 64 {
      %0 = affine.load %A[%arg2, %arg1] : memref<64x64xf32>
      %1 = affine.load %y[%arg1] : memref<64xf32>
      %2 = arith.addf %0, %1 : f32
      affine.store %2, %y[%arg1] : memref<64xf32>
    }
  }
  return
}
"""
TEXTS = {name: (REWRITES / f"{name}.mlir").read_text() for name in FIXTURES.split()}
TEXTS["same-names"] = SAME_NAMES
_NAMES = r"(%\w+(?: and %\w+)?)"


def loops_in(document):
    return [op for top in document.nests() for op in top.walk() if is_affine_loop(op)]


def results_by_title(text):
    document = Document(text := text.partition("// =====")[0], PERMISSIVE)
    for loop in loops_in(document):
        for action in actions_in(document, loop.start, loop.start):
            if not action.disabled and re.search("serial|nterchang", action.title):
                yield action.title, Document(apply_splices(text, action.splices()), PERMISSIVE)


@pytest.mark.parametrize("name", TEXTS)
def test_titles_describe_the_result(name):
    claims = 0
    for title, result in results_by_title(TEXTS[name]):
        loops = loops_in(result)
        nestings = [[v.name for v in body_domain(loop).variables] for loop in loops]
        serial = {
            loop.body.arguments[0].name
            for loop in loops
            if parallelism_of(loop).nature is not Nature.PARALLEL
        }
        for found in re.finditer(f"making {_NAMES} serial|serially in {_NAMES}", title):
            claims += 1
            assert set((found[1] or found[2]).split(" and ")) <= serial, title
        orders = [each.split(", ") for each in re.findall(r" to \((%.*?)\)", title)]
        orders += [[b, a] for a, b in re.findall(r"[Ii]nterchange (%\w+) and (%\w+)", title)]
        for order in orders:
            claims += 1
            assert any([v for v in names if v in order] == order for names in nestings), title
    assert claims


def test_a_name_that_two_loops_share_comes_with_its_line():
    text = """\
func.func @f(%A: memref<8x8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.store %x, %A[%i, %j] : memref<8x8xf32>
    }
    affine.for %j = 0 to 4 {
      affine.store %x, %A[%i, %j] : memref<8x8xf32>
    }
  }
  return
}
"""
    start = text.index("affine.for")
    titles = [action.title for action in actions_in(Document(text), start, start)]
    assert "Skew %j (line 3) by 1 × %i" in titles


def test_a_loop_from_a_cached_verdict_is_not_its_own_namesake():
    document = Document(SAME_NAMES)
    region = region_of_loop(document.op_at(SAME_NAMES.index("affine.for")))
    assert name_of(region, copy(root_of(region))) == name_of(region, root_of(region))
