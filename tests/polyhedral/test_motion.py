"""`check` refuses a schedule that moves an op out of its loop wrongly, whoever proposes it."""

import pytest

from affine_lsp.ir.document import Document
from affine_lsp.polyhedral.budget import budget
from affine_lsp.polyhedral.check import Proven, check
from affine_lsp.polyhedral.model.extraction import region_of
from affine_lsp.polyhedral.schedule import Accumulator, Change, Run, band
from affine_lsp.transforms.steps.carry import carried

TEXT = """func.func @f(%A: memref<8xf32>, %x: f32) {
  affine.for %i = 2 to 8 {
    %fixed = affine.load %A[0] : memref<8xf32>
    %moving = affine.load %A[%i] : memref<8xf32>
    %t = memref.alloca() : memref<f32>
    affine.store %x, %A[0] : memref<8xf32>
    affine.store %x, %A[1] : memref<8xf32>
  }
  return
}"""
FIXED, MOVING, ALLOCA, SAME_CELL, OTHER_CELL = range(1, 6)
SCOP = region_of([Document(TEXT).op_at(TEXT.index("affine.for"))]).scop
LOOP = SCOP.loop(0)


def is_proven(schedule):
    with budget():
        return isinstance(check(SCOP, Change(schedule)), Proven)


@pytest.mark.parametrize("number", [FIXED, MOVING, ALLOCA, OTHER_CELL])
def test_only_what_every_iteration_repeats_can_be_hoisted(number):
    rest = Run(tuple(each for each in LOOP.body if each != number))
    assert not is_proven((Run((number,), free=(LOOP.variable,)), *band(LOOP, (rest,))))


def test_an_accumulator_is_one_cell_with_both_its_ends():
    before, loop, after = carried(SCOP, LOOP, [Accumulator(FIXED, SAME_CELL)])
    assert is_proven((before, loop, after))
    assert not is_proven((before, loop))
    assert not is_proven((before, after, loop))
    assert not is_proven(carried(SCOP, LOOP, [Accumulator(FIXED, OTHER_CELL)]))
