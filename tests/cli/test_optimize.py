import re
from pathlib import Path

import pytest

import affine_lsp
from affine_lsp.features.optimizing.rounds import optimize_document
from affine_lsp.ir.document import Document
from affine_lsp.syntax.spans import Span
from benchmarks.speedup.models import models

GEMM = (Path(__file__).parents[2] / "examples/gemm.mlir").read_text()
MODELS = models()


def repeated(text, report):
    for loop, step in re.findall(r"(?m)^  (\S+) (\S+)", report):
        text = affine_lsp.transform(text, loop, step, {"assume-distinct-arguments": True})
    return text


@pytest.mark.parametrize("text", [GEMM, MODELS["rms_norm"], MODELS["transposed_sum"]], ids=range(3))
def test_the_printed_steps_give_the_same_text_and_a_second_run_nothing(folder, run, text):
    folder("affine-lsp.toml", "assume-distinct-arguments = true")
    path = folder("k.mlir", text)
    folder("affine-lsp.toml", "assume-distinct-arguments = true")
    done = run("optimize", "k.mlir")
    assert (done.status, done.out) == (0, "")
    assert text != path.read_text() == repeated(text, done.err)
    once = path.read_text()
    assert "no legal step is expected to pay" in run("optimize", "k.mlir").err
    assert path.read_text() == once


def test_the_command_and_the_function_make_the_same_edit(folder, run):
    path = folder("k.mlir", "\ufeff" + GEMM.replace("\n", "\r\n"))
    assert run("optimize", "k.mlir").status == 0
    assert path.read_bytes().decode() == "\ufeff" + affine_lsp.optimize(GEMM).replace("\n", "\r\n")


def test_diff_writes_nothing(folder, run):
    path = folder("k.mlir", GEMM)
    assert " step " in run("optimize", "--diff", "k.mlir").out
    assert path.read_text() == GEMM


def test_a_function_with_an_error_is_left_and_named(folder, run):
    broken = GEMM.replace("@gemm", "@broken").replace("%old, %beta", "%old, %nope")
    path = folder("k.mlir", broken + GEMM)
    assert "`@broken` (lines 2 to 22) was left untouched" in run("optimize", "k.mlir").err
    assert path.read_text() == broken + affine_lsp.optimize(GEMM)


def test_a_range_keeps_the_edit_to_its_own_nest():
    start, end = GEMM.index("  affine.for"), GEMM.index("  return")
    document = Document(GEMM[:end] + GEMM[start:])
    optimize_document(document, Span(end + 2, end + end - start - 1))
    assert document.text == GEMM[:end] + affine_lsp.optimize(GEMM)[start:]


def test_each_nest_in_a_long_time_loop_is_tuned():
    matrix = "memref<256x256xf32>"
    nests = "".join(
        f"""
    affine.for %i = 0 to 256 {{
      affine.for %j = 0 to 256 {{
        affine.store %x, %a{k}[%j, %i] : {matrix}
      }}
    }}"""
        for k in range(10)
    )
    arguments = ", ".join(f"%a{k}: {matrix}" for k in range(10))
    body = f"  affine.for %t = 0 to 9 {{{nests}\n  }}\n  return\n"
    text = f"func.func @f(%x: f32, {arguments}) {{\n{body}}}\n"
    assert re.findall(r"affine.for (%\w)", affine_lsp.optimize(text)) == ["%t", *["%j", "%i"] * 10]


def test_a_flag_describes_the_machine(folder, run):
    folder("k.mlir", GEMM)
    assert " vectorize=32" in run("optimize", "--diff", "--machine-vector-bytes=64", "k.mlir").err
    usual = run("optimize", "--diff", "k.mlir")
    assert " vectorize=16" in usual.err
    assert "affine.parallel" not in usual.out
    assert "+  affine.parallel (%j_tile)" in run("optimize", "--diff", "--threads=2", "k.mlir").out
    assert run("optimize", "--machine-cache-l2", "0", "k.mlir").status == 2
