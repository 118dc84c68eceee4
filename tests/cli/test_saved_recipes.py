"""`optimize --save-recipe`: what the recipe promises, and what saving it must not destroy."""

import os
import re
import resource
import shlex
from pathlib import Path

import pytest

from affine_lsp.cli.saved_recipes import RecipeFile, take_replayed_text
from affine_lsp.ir.document import Document

GEMM = (Path(__file__).parents[2] / "examples/gemm.mlir").read_text()
# The search splits the rows and jams them in two writes, and a replay does both in one.
DYNAMIC_ROWS = """
func.func @f(%A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 19 {
      affine.for %k = 0 to 64 {
        %a = affine.load %A[%i, %k] : memref<?x?xf32>
        %b = affine.load %B[%k, %j] : memref<?x?xf32>
        %c = affine.load %C[%i, %j] : memref<?x?xf32>
        %p = arith.mulf %a, %b : f32  // This is one term.
        %s = arith.addf %c, %p : f32
        affine.store %s, %C[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
"""


@pytest.mark.parametrize(
    "flags", [[], ["--threads=2", "--pure-ops=a.*,b.c", "--no-fusion-maximal"]]
)
def test_the_command_in_the_heading_gives_the_very_same_text(folder, run, flags):
    optimized, replayed = folder("k.mlir", DYNAMIC_ROWS), folder("PATH", DYNAMIC_ROWS)
    flags = [*flags, "--assume-distinct-arguments"]
    assert run("optimize", "k.mlir", "--save-recipe", "FILE", *flags).status == 0
    _, *command = shlex.split(re.search("`(.*?)`", Path("FILE").read_text())[1])
    assert sorted(command[4:]) == sorted(flags)
    assert run(*command).status == 0
    assert replayed.read_text() == optimized.read_text() != DYNAMIC_ROWS


def test_a_recipe_that_does_not_replay_is_named_and_the_result_stays():
    document = Document(f"// Optimized.\n{GEMM}")
    (warning,) = take_replayed_text(RecipeFile("r", "#"), ["@gemm/%x peel"], GEMM, document)
    assert warning.startswith("its recipe cannot be replayed: r:2: ")
    assert document.text == f"// Optimized.\n{GEMM}"


@pytest.mark.parametrize("target", ["symbolic", "hard", "read-only", "-", ""])
def test_no_other_file_is_lost_to_a_recipe(folder, run, target):
    files = [folder(name, GEMM) for name in ("k.mlir", "other.mlir", "read-only")]
    os.symlink("other.mlir", "symbolic")
    os.link("k.mlir", "hard")
    os.chmod("read-only", 0o444)
    names = sorted(os.listdir())
    assert run("optimize", "k.mlir", "--save-recipe", target).status == 2
    assert ({each.read_text() for each in files}, sorted(os.listdir())) == ({GEMM}, names)


@pytest.mark.parametrize("earlier", [{}, {"r": "@gemm/%i peel\n"}], ids=["new", "existing"])
def test_a_full_disk_leaves_no_part_of_a_recipe(folder, run, earlier):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    files = {"k.mlir": GEMM} | earlier
    for name, text in files.items():
        folder(name, text)
    env = {"PYTHONDONTWRITEBYTECODE": "1"}
    done = run("optimize", "k.mlir", "--save-recipe", "r", env=env, preexec_fn=limit_files)
    assert (done.status, "r: cannot write" in done.err) == (2, True)
    assert {path.name: path.read_text() for path in Path().iterdir()} == files
