"""What users see of `scf` nests, apart from the edits in `rewrites/raising`."""

from pathlib import Path

import pytest

import affine_lsp
from affine_lsp.features.actions import actions_in
from affine_lsp.features.diagnostics import findings_in
from affine_lsp.features.optimizing.untried import why_nothing_changed
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Splice
from benchmarks.speedup.models import models
from tests.execution.mlir_tools import mlir_opt
from tests.features.hovers.support import hover

FINDINGS = Path(__file__).parents[1] / "findings"
RAISABLE = (FINDINGS / "raisable.mlir").read_text()
PARALLEL = (FINDINGS / "scf-parallel.mlir").read_text()
FILL = "linalg.fill ins(%x : f32) outs(%a : memref<8xf32>)"
LOOP = "affine.for %i = 0 to 8 { affine.store %x, %a[%i] : memref<8xf32> }"
SQUARE = "affine_map<()[s0] -> (s0 * s0)>()[%n]"
TOTAL = '%s = affine.parallel (%i) = (0) to (8) reduce ("addf") -> f32 { affine.yield %x : f32 }'
STRIDING = "scf.for %i = %n to %n step %n { memref.store %x, %a[%i] : memref<8xf32> }"


def kernel(*lines):
    return "\n".join(["func.func @f(%a: memref<8xf32>, %x: f32, %n: index) {", *lines, "return }"])


def test_the_hover_of_a_parallel_loop_tells_whether_it_races():
    assert "Races" in hover(PARALLEL, "scf.parallel (%i) = (%c0) to (%c63) step (%c1)")
    assert "Parallel" in hover(PARALLEL, "scf.parallel (%i) = (%c0) to (%c63) step (%c2)")
    assert "No dependences" not in hover(PARALLEL, "memref.load")


def test_the_finding_has_a_quick_fix_that_fix_does_not_take():
    offset = RAISABLE.index("scf.for")
    fixes = [each for each in actions_in(Document(RAISABLE), offset, offset) if each.code]
    assert [(each.code, each.kind, each.preferred) for each in fixes] == [
        ("raisable-loop", "quickfix", False)
    ]
    assert affine_lsp.fix(RAISABLE) == RAISABLE


def test_a_finding_follows_an_edit_of_the_other_nest_of_its_fusion():
    document = Document(RAISABLE)
    assert len(findings_in(document)) == 3
    start = RAISABLE.index("memref.load %t") + len("memref.load ")
    document.edit(Splice(start, start + 2, "%a"))
    document.edit(Splice(0, 0, "// A new line.\n"))
    assert findings_in(document) == findings_in(Document(document.text))
    assert not any("%t shrinks" in each.message for each in findings_in(document))


@pytest.mark.parametrize(
    ("lines", "start", "is_tried"),
    [
        ([LOOP], "nothing pays", True),
        ([], "there is no loop", False),
        ([FILL], "the linalg.fill at line 2 is not a loop yet; lower linalg with `mlir-opt", False),
        ([FILL, LOOP, FILL], "the linalg.fill at line 2 and 1 more linalg op are not loops", True),
        ([STRIDING], "the scf.for at line 2 cannot be raised: its step `%n`", False),
        (
            [LOOP + " // affine-lsp: ignore[strided-access]"],
            "the affine.for at line 2 has a",
            False,
        ),
        (["affine.for %t = 0 to 8 {", STRIDING, "}"], "the scf.for at line 3 cannot be", False),
        ([LOOP.replace("8 {", f"{SQUARE} {{")], "the affine.for at line 2 has a bound that", False),
        ([TOTAL], "the affine.parallel at line 2 is a parallel reduction", False),
        ([LOOP.replace("%x", "%y")], "some code has errors", False),
    ],
)
def test_nothing_pays_is_said_only_of_code_that_was_tried(lines, start, is_tried):
    message = why_nothing_changed(Document(kernel(*lines)), None, "nothing pays")
    assert message.startswith(start)
    assert ("nothing pays" in message) == is_tried


def test_a_step_on_a_linalg_op_names_the_pass():
    with pytest.raises(ValueError, match="-convert-linalg-to-affine-loops"):
        affine_lsp.transform(kernel(FILL), 2, "tile=4")


@pytest.mark.mlir
@pytest.mark.parametrize("name", ["rms_norm", "transposed_sum"])
def test_a_lowered_model_gets_the_steps_of_the_affine_one(name):
    def printed(text):
        return mlir_opt(text, ["--lower-affine", "--canonicalize", "--cse"]).decode()

    settings, affine = {"assume-distinct-arguments": True}, models()[name]
    lowered = mlir_opt(affine, ["--lower-affine", "--canonicalize"]).decode()
    optimized = affine_lsp.optimize(lowered, settings)
    assert optimized != lowered
    assert printed(optimized).count("scf.for") == printed(
        affine_lsp.optimize(affine, settings)
    ).count("scf.for")
    assert affine_lsp.optimize(optimized, settings) == optimized
