from pathlib import Path

import pytest

import affine_lsp

GEMM = (Path(__file__).parents[2] / "examples/gemm.mlir").read_text()
JACOBI = (Path(__file__).parents[2] / "examples/jacobi.mlir").read_text()
TIME_TILES = (Path(__file__).parents[2] / "examples/jacobi.recipe").read_text()


def test_a_saved_recipe_gives_the_same_text_and_fits_a_regenerated_kernel(folder, run):
    path = folder("k.mlir", GEMM)
    assert run("optimize", "k.mlir", "--save-recipe", "k.recipe").status == 0
    optimized = path.read_text()
    for prefix in ("", "// A new comment moves every line.\n\n"):
        folder("k.mlir", prefix + GEMM)
        assert run("transform", "k.mlir", "--recipe", "k.recipe").status == 0
        assert path.read_text() == prefix + optimized
    folder("k.mlir", smaller := GEMM.replace("512", "50"))
    assert run("transform", "k.mlir", "--recipe", "k.recipe").status == 0
    assert [each.verdict for each in affine_lsp.verify(smaller, path.read_text())] == ["equivalent"]


def test_a_second_run_does_not_erase_the_recipe(folder, run):
    recipe = folder("k.mlir", GEMM).with_suffix(".recipe")
    run("optimize", "k.mlir", "--save-recipe", "k.recipe")
    saved = recipe.read_text()
    assert "left as it is" in run("optimize", "k.mlir", "--save-recipe", "k.recipe").err
    assert recipe.read_text() == saved
    assert "@gemm/%i distribute" in saved


@pytest.mark.parametrize("target", ["k.mlir", "no/such/folder/r", "."])
def test_a_recipe_that_cannot_be_saved_leaves_the_file(folder, run, target):
    path = folder("k.mlir", GEMM)
    assert run("optimize", "k.mlir", "--save-recipe", target).status == 2
    assert path.read_text() == GEMM


def test_a_recipe_as_people_save_it(folder, run):
    path = folder("k.mlir", GEMM)
    folder("r", "\ufeff# Größe\r\n\r\n\t@gemm/%i \t distribute#x\r\n%i:2   tile = 8, 8")
    assert run("transform", "k.mlir", "--recipe", "r").status == 0
    distributed = affine_lsp.transform(GEMM, "@gemm/%i", "distribute")
    assert path.read_text() == affine_lsp.transform(distributed, "@gemm/%i:2", "tile=8,8")


@pytest.mark.parametrize(
    ("line", "status", "reason"),
    [
        ("@gemm/%i:3 peel", 2, "@gemm has no loop %i:3; it has %i, %i:2"),
        ("@other/%i peel", 2, "the file defines no function @other"),
        ("@gemm/%i", 2, "expected a loop and a step"),
        ("gemm peel", 2, "neither a line nor a path"),
        ("@gemm/%i tile=0", 2, "malformed step"),
        ("@gemm/%i:2/%k parallelize", 1, "accumulate into %C[%i, %j] (line 17)"),
    ],
)
def test_a_failure_names_the_line_and_changes_nothing(folder, run, line, status, reason):
    path = folder("k.mlir", GEMM)
    folder("r", f"@gemm/%i distribute\n# A comment.\n{line}\n")
    done = run("transform", "k.mlir", "--recipe", "r")
    assert (done.status, path.read_text()) == (status, GEMM)
    assert "r:3: " in done.err
    assert reason in done.err


def test_a_plan_has_to_be_legal_only_as_a_whole(folder, run):
    sweep = (Path(__file__).parents[1] / "rewrites/loops/wavefront.mlir").read_text()
    path = folder("k.mlir", sweep := sweep.partition("// =====")[0])
    folder("r", "@kernel/%r interchange\n")
    assert run("transform", "k.mlir", "--recipe", "r").status == 1
    folder("r", "@kernel/%r interchange\n@kernel/%c interchange\n")
    assert run("transform", "k.mlir", "--recipe", "r").status == 0
    assert path.read_text() == sweep


def test_the_time_tiles_of_the_example(folder, run):
    path = folder("k.mlir", JACOBI)
    folder("r", TIME_TILES)
    assert run("transform", "k.mlir", "--recipe", "r").status == 0
    assert "affine.for %t_tile" in path.read_text()


def test_standard_input_and_diff_write_no_file(folder, run):
    path = folder("k.mlir", GEMM)
    folder("r", "@gemm/%i distribute\n")
    assert "+  affine.for %i" in run("transform", "k.mlir", "--recipe", "r", "--diff").out
    assert path.read_text() == GEMM
    assert run("transform", "k.mlir", "4", "peel", "--recipe", "r").status == 2
    assert run("transform", "k.mlir", "4").status == 2


def test_a_recipe_may_leave_nothing_of_a_nest_that_never_runs(folder, run):
    path = folder(
        "k.mlir",
        """func.func @f(%A: memref<8x8xf32>, %x: f32) {
  affine.for %i = 1 to 1 {
    affine.for %j = 0 to 6 {
      affine.for %k = 0 to 6 {
        affine.store %x, %A[%j, %k] : memref<8x8xf32>
      }
    }
  }
  return
}
""",
    )
    folder("r", "@f/%i/%j unroll-jam=4\n@f/%i unroll=2\n")
    assert run("transform", "k.mlir", "--recipe", "r").status == 0
    assert "affine.store" not in path.read_text()


def test_a_recipe_may_use_the_names_that_its_steps_give_one_by_one(folder, run):
    text = """func.func @f(%A: memref<6x6xf32>, %x: f32) {
      affine.for %i = 0 to 6 {
        affine.for %j = 0 to 6 {
          affine.store %x, %A[%i, %j] : memref<6x6xf32>
        }
      }
      return
    }"""
    steps = [
        ("@f/%i", "tile=1,4"),
        ("@f/%i/%j_tile", "tile=2,4"),
        ("@f/%i", "interchange=1,2,0"),
        ("@f/%j_tile_1", "parallelize"),
    ]
    path = folder("k.mlir", text)
    folder("r", "\n".join(map(" ".join, steps)))
    assert run("transform", "k.mlir", "--recipe", "r").status == 0
    for loop, step in steps:
        text = affine_lsp.transform(text, loop, step)
    assert path.read_text() == text


def test_a_plan_on_which_isl_fails_is_refused(folder, run):
    text = """func.func @f(%A: memref<12xi32>, %B: memref<6x6xi32>, %x: i32) {
      affine.for %i = 1 to 5 {
        %c3 = arith.constant 3 : index
        affine.for %j = 1 to 6 step 3 {
          affine.for %k = 1 to 5 {
            %a = affine.load %A[%k + 1] : memref<12xi32>
            %unused = arith.muli %a, %x : i32
            affine.store %x, %B[%j - 1, %k] : memref<6x6xi32>
          }
        }
      }
      return
    }"""
    folder("k.mlir", text)
    folder("r", "@f/%i distribute\n@f/%i interchange")
    done = run("transform", "k.mlir", "--recipe", "r", "--assume-distinct-arguments")
    assert done.status == 1
    assert "isl failed on the relations of these loops" in done.err
