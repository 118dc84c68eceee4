from pathlib import Path

import pytest

import affine_lsp

EXAMPLES = Path(__file__).parents[2] / "examples"
GEMM = (EXAMPLES / "gemm.mlir").read_text()
WAVEFRONT = (Path(__file__).parents[1] / "rewrites/loops/wavefront.mlir").read_text()
WAVEFRONT = WAVEFRONT.partition("// =====")[0]
UNMODELLED = """func.func @f(%A: memref<f32>) {
  %x = memref.load %A[] {nontemporal = true} : memref<f32>
  return
}"""


def test_the_command_and_the_function_make_the_same_edit(folder, run):
    path = folder("k.mlir", "\ufeff" + GEMM.replace("\n", "\r\n"))
    assert run("transform", "k.mlir", "4", "distribute").status == 0
    expected = affine_lsp.transform(GEMM, 4, "distribute")
    assert expected != GEMM
    assert path.read_bytes().decode() == "\ufeff" + expected.replace("\n", "\r\n")


def test_diff_writes_nothing(folder, run):
    path = folder("k.mlir", GEMM)
    done = run("transform", "--diff", "k.mlir", "4", "tile=32")
    assert "+  affine.for %i_tile = 0 to 512 step 32 {" in done.out
    assert path.read_text() == GEMM


def test_a_refusal_exits_1_with_its_reason_and_writes_nothing(folder, run):
    path = folder("k.mlir", WAVEFRONT)
    done = run("transform", "k.mlir", "3", "tile=2,2")
    assert (done.status, done.out, path.read_text()) == (1, "", WAVEFRONT)
    assert "legal after skewing %c by 1" in done.err
    with pytest.raises(affine_lsp.StepRefused, match="legal after skewing %c by 1"):
        affine_lsp.transform(WAVEFRONT, 3, "tile=2,2")


def test_a_load_that_is_not_modelled_is_refused_for_that(folder, run):
    folder("k.mlir", UNMODELLED)
    done = run("transform", "k.mlir", "2", "hoist")
    assert done.status == 1
    assert "the memref.load on line 2 has the attribute `nontemporal`" in done.err


@pytest.mark.parametrize(
    ("text", "line", "step", "reason"),
    [
        (GEMM, 4, "tile=x", "malformed step"),
        (GEMM, 1, "peel", "no loop starts on line 1"),
        (GEMM, 999, "peel", "there is no line 999"),
        (GEMM, 4, "fuse=1", "no loop starts on line 1"),
        (GEMM.replace("%beta : f32", "%nope : f32"), 4, "peel", "has an error at line"),
    ],
    ids=range(5),
)
def test_bad_input_exits_2_with_one_line(folder, run, text, line, step, reason):
    folder("k.mlir", text)
    done = run("transform", "k.mlir", str(line), step)
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert reason in done.err
    with pytest.raises(ValueError, match=reason):
        affine_lsp.transform(text, line, step)
