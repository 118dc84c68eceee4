"""`verify --assume` limits the inputs, both for proofs and for runs."""

import pytest

import affine_lsp
from affine_lsp.cli.terminal import CannotRun
from affine_lsp.cli.verify import run_verify
from tests.verification.test_dumps import after, before, module

HALF = """func.func @half(%n: index) -> index {
  %two = arith.constant 2 : index
  %r = arith.divsi %n, %two : index
  return %r : index
}
"""
FLOORED = HALF.replace("divsi", "floordivsi")
CLEAR = """func.func @clear(%A: memref<?xf32>, %x: f32) {
  %zero = arith.constant 0 : index
  %n = memref.dim %A, %zero : memref<?xf32>
  affine.for %i = 0 to %n {
    affine.store %x, %A[%i] : memref<?xf32>
  }
  return
}
"""
WITHOUT_REST = CLEAR.replace("to %n", "to affine_map<()[n] -> (n floordiv 4 * 4)>()[%n]")
FLAG = """func.func @f(%b: i1) -> i1 {
  %false = arith.constant false
  return %b : i1
}
"""
FALSE = FLAG.replace("return %b", "return %false")
SIGNED = """func.func @f(%b: i8, %x: f32) -> (i32, f32) {
  %large = arith.constant 200 : i32
  %wide = arith.extsi %b : i8 to i32
  %two = arith.constant 2.0 : f32
  %y = arith.addf %x, %x : f32
  return %wide, %y : i32, f32
}
"""
# The float has no proof, so there are runs. The constant suggests a size that does not fit an `i8`.
UNSIGNED = SIGNED.replace("extsi", "extui").replace("200", "0").replace("addf %x", "mulf %two")


@pytest.mark.parametrize(
    ("versions", "conditions", "expected"),
    [
        ((HALF, FLOORED), [], "different"),
        ((HALF, FLOORED), ["%n >= 0"], "equivalent"),
        ((HALF, FLOORED), ["%n mod 2 == 0"], "equivalent"),
        ((HALF, FLOORED), ["-200 <= %n < -100"], "different"),
        ((HALF, FLOORED), ["%n > 0", "%n < 0"], "unknown"),
        ((CLEAR, WITHOUT_REST), ["dim(%A, 0) mod 4 == 0"], "equivalent"),
        ((CLEAR, WITHOUT_REST), ["dim(%A, 0) mod 2 == 0", "dim(%A, 0) > 100"], "different"),
        ((FLAG, FALSE), ["%b < 1"], "equivalent"),
        ((FLAG, FALSE), ["%b >= 0"], "different"),
        ((SIGNED, UNSIGNED), ["%b >= 0"], "unknown"),
    ],
)
def test_conditions_decide_the_verdict(versions, conditions, expected):
    (verdict,) = affine_lsp.verify(*versions, assume=conditions)
    assert verdict.verdict == expected
    assert expected != "equivalent" or f"with {conditions[0]}" in verdict.message


@pytest.mark.parametrize(("size", "is_different"), [(3, False), (4, True)])
def test_two_arguments_that_are_one_memref_meet_the_conditions(size, is_different):
    first = """func.func @f(%A: memref<?xf32>, %B: memref<?xf32>) -> index {
      %zero = arith.constant 0 : index
      %x = memref.load %A[%zero] : memref<?xf32>
      %y = arith.addf %x, %x : f32
      memref.store %y, %A[%zero] : memref<?xf32>
      %n = memref.dim %B, %zero : memref<?xf32>
      %u = memref.dim %B, %zero : memref<?xf32>
      return %n : index
    }"""
    # The float has no proof, so there are runs.
    second = first.replace("%y = arith.addf %x", "%c = arith.constant 2.0 : f32 %y = arith.mulf %c")
    second = second.replace(
        "%n = memref.dim %B, %zero : memref<?xf32>", f"%n = arith.constant {size} : index"
    )
    settings = {"assume-distinct-arguments": False}
    (verdict,) = affine_lsp.verify(first, second, settings, assume="dim(%B, 0) == 3")
    assert (verdict.verdict == "different") == is_different, verdict.message


def test_a_difference_at_negative_sizes_says_whether_the_rest_agrees():
    (verdict,) = affine_lsp.verify(HALF, FLOORED)
    assert (
        "only at negative sizes: the rest is proven for all inputs with %n >= 0" in verdict.message
    )


@pytest.mark.parametrize(
    ("condition", "cause"),
    [("%n", "not a comparison"), ("%n * %n > 0", "not an affine"), ("%m > 0", "no function has")],
)
def test_a_bad_condition_is_refused(condition, cause):
    with pytest.raises(affine_lsp.VerifyError, match=cause):
        affine_lsp.verify(HALF, FLOORED, assume=condition)


def test_the_command_applies_them_to_a_dump(tmp_path):
    path = tmp_path / "dump.mlir"
    path.write_text(before("p", module(HALF)) + after("p", module(FLOORED)))
    assert run_verify([str(path)], {}, "text") == 1
    assert run_verify([str(path)], {}, "text", ["%n >= 0"]) == 0
    with pytest.raises(CannotRun, match="--assume: `n` is not a comparison"):
        run_verify([str(path)], {}, "text", ["n"])
