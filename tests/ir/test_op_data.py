"""What views, constants, comparisons and switches mean, in both forms."""

import pytest

from affine_lsp.ir import ops
from affine_lsp.ir.affine import constant
from affine_lsp.ir.document import Document
from tests.execution.mlir_tools import mlir_opt

TEXT = """func.func @f(%m: memref<?x6xf32>, %n: index, %x: f32) {
  %e = memref.expand_shape %m [[0], [1, 2]] output_shape [%n, 2, 3]
    : memref<?x6xf32> into memref<?x2x3xf32>
  %c = memref.collapse_shape %e [[0, 1, 2]] : memref<?x2x3xf32> into memref<?xf32>
  %t = memref.transpose %e (i, j, k) -> (k, i, j)
    : memref<?x2x3xf32> to memref<3x?x2xf32, strided<[1, 6, 3]>>
  %minus = arith.constant 255 : i8
  %true = arith.constant true
  %less = arith.cmpi ult, %n, %n : index
  linalg.fill ins(%x : f32) outs(%m : memref<?x6xf32>)
  scf.index_switch %n
  case -2 {
    scf.yield
  }
  default {
  }
  return
}
"""


@pytest.mark.parametrize("is_generic", [False, pytest.param(True, marks=pytest.mark.mlir)])
def test_each_op_has_its_meaning(is_generic):
    text = mlir_opt(TEXT, ["--mlir-print-op-generic"]).decode() if is_generic else TEXT
    expand, *others, _ = Document(text).nests()
    sizes = (expand.uses[1].value.expr, constant(2), constant(3))
    assert [op.data for op in (expand, *others)] == [
        ops.Reassociation(((0,), (1, 2)), sizes),
        ops.Reassociation(((0, 1, 2),), ()),
        ops.Permutation((2, 0, 1)),
        ops.IntegerConstant(-1),
        ops.IntegerConstant(1),
        ops.IntegerComparison("ult"),
        ops.Outputs(1),
        ops.Switch((None, -2) if is_generic else (-2, None)),
    ]
