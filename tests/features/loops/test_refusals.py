"""A refusal gives the values of its example as a fact only if a run is known to have them."""

import pytest

from affine_lsp.features.loops.actions import step_action
from affine_lsp.ir.document import Document
from affine_lsp.transforms.steps.interchange import INTERCHANGE

SWEEP = """func.func @f(%a: memref<?x?xf32>, %n: index, %m: index) {{
  %c4 = arith.constant 4 : index
  %shift = {}
  affine.for %i = 1 to 8 {{
    affine.for %j = 0 to {} {{
      %v = affine.load %a[%i - 1, %j + symbol(%shift)] : memref<?x?xf32>
      affine.store %v, %a[%i, %j] : memref<?x?xf32>
    }}
  }}
  return
}}"""


@pytest.mark.parametrize(
    ("shift", "bound", "condition"),
    [
        ("arith.addi %n, %m : index", "8", ", when "),
        ("arith.muli %n, %m : index", "%n", ", if a run can have "),
        ("arith.maxsi %n, %c4 : index", "4", ", if a run can have "),
    ],
    ids=["free", "computed", "clamped"],
)
def test_an_offset_that_may_never_occur_is_given_as_a_condition(shift, bound, condition):
    text = SWEEP.format(shift, bound)
    loop = Document(text).op_at(text.index("affine.for") + 1)
    assert condition in step_action(loop, INTERCHANGE((1, 0))).disabled
