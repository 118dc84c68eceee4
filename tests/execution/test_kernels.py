"""The runner of files with any signature sees each kind of difference."""

import pytest

from tests.execution import product
from tests.execution.judge import judge
from tests.execution.kernels import run_kernels
from tests.execution.runner import difference, problem_with

pytestmark = pytest.mark.mlir

KERNEL = """
func.func @smooth(%n: i32, %scale: f64, %a: memref<?x8xf64>) -> f64 {
  affine.for %i = 1 to 8 {
    affine.for %j = 0 to 7 {
      %above = affine.load %a[%i - 1, %j + 1] : memref<?x8xf64>
      %scaled = arith.mulf %above, %scale : f64
      affine.store %scaled, %a[%i, %j] : memref<?x8xf64>
    }
  }
  %last = affine.load %a[9, 0] : memref<?x8xf64>
  return %last : f64
}
"""
WRONG = {
    KERNEL.replace("1 to 8", "1 to 7"): "different arguments",
    KERNEL.replace("%a[9, 0]", "%a[9, 1]"): "different results",
    KERNEL.replace("for %i = 1 to 8", "parallel (%i) = (1) to (8)"): "different arguments",
    KERNEL.replace("0 to 7", "0 to 8"): "leaves its bounds",
}


def test_each_wrong_version_is_caught():
    outputs = run_kernels([KERNEL, *WRONG])
    assert problem_with(outputs[KERNEL]) is None
    for text, verdict in WRONG.items():
        assert difference(outputs[KERNEL], outputs[text], aliased=False).startswith(verdict)


def test_a_sequence_is_the_same_each_time_and_keeps_the_results():
    assert product.sequence_edits(KERNEL) == product.sequence_edits(KERNEL)
    report = judge({"smooth": KERNEL}, product.sequence_edits, run_kernels)
    assert report.applied
    assert not report.faults
