import pytest

from affine_lsp.ir.document import Document
from affine_lsp.settings import MachineSettings
from affine_lsp.transforms.cost.bodies import Limit
from affine_lsp.transforms.cost.model import cost_of
from affine_lsp.transforms.steps.attempts import region_of_loop

TYPE = "memref<1024x1024xf32>"


def cost(source, target, op="arith.negf", inner="1 to 1024", **machine):
    text = f"""func.func @f(%a: {TYPE}, %b: {TYPE}) {{
  affine.for %i = 1 to 1024 {{
    affine.for %j = {inner} {{
      %x = affine.load {source} : {TYPE}
      %y = {op} %x : f32
      affine.store %y, {target} : {TYPE}
    }}
  }}
  return
}}"""
    loop = next(top for top in Document(text).nests() if top.regions)
    return cost_of(region_of_loop(loop).scop, MachineSettings(**machine))


@pytest.mark.parametrize(
    ("source", "target", "op", "limit"),
    [
        ("%a[%i, %j]", "%b[%i, %j]", "arith.negf", None),
        ("%a[%i - 1, %j]", "%a[%i, %j]", "arith.negf", None),
        ("%a[%i, %j - 1]", "%a[%i, %j]", "arith.negf", Limit.RECURRENCE),
        ("%a[%i, %j]", "%b[%i, %j]", "math.exp", Limit.CALL),
        ("%a[%j, %i]", "%b[%j, %i]", "arith.negf", Limit.STRIDE),
        ("%a[%i, %i]", "%a[%i, %j]", "arith.negf", Limit.OVERLAP),
    ],
)
def test_what_keeps_a_loop_from_being_vectorized(source, target, op, limit):
    assert [inner.limit for inner in cost(source, target, op).inner_loops] == [limit]


def test_a_walk_down_columns_costs_less_in_a_larger_cache():
    rows, columns = cost("%a[%i, %j]", "%b[%i, %j]"), cost("%a[%j, %i]", "%b[%j, %i]")
    large = cost("%a[%j, %i]", "%b[%j, %i]", cache_l2=32768)
    assert columns.memory > 3 * rows.memory
    assert columns.memory > large.memory


def test_wider_vectors_take_fewer_cycles():
    copy = "%a[%i, %j]", "%b[%i, %j]"
    assert cost(*copy, vector_bytes=64).compute < cost(*copy).compute


def test_a_remainder_in_a_bound_does_not_grow_with_its_operand():
    copy = "%a[%i, %j]", "%b[%i, %j]"
    triangle = cost(*copy, inner="0 to affine_map<(d) -> (d)>(%i)")
    shifted = cost(*copy, inner="affine_map<(d) -> (d mod 4)>(%i) to affine_map<(d) -> (d)>(%i)")
    assert shifted.compute == pytest.approx(triangle.compute, rel=0.05)
