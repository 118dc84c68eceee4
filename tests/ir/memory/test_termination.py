import pytest

from affine_lsp.ir.document import Document
from affine_lsp.ir.memory.termination import may_not_return, may_trap

MODULE = """
func.func private @external()
func.func @adds(%x: i32) { %y = arith.addi %x, %x : i32
  return }
func.func @divides(%x: i32) { %y = arith.divui %x, %x : i32
  return }
func.func @recurses(%x: i32) { call @recurses(%x) : (i32) -> ()
  return }
func.func @spins(%x: i32) { cf.br ^again
^again:
  cf.br ^again }
func.func @calls_out(%x: i32) { call @external() : () -> ()
  return }
func.func @f(%a: memref<8xi32>, %b: memref<?xi32>, %x: i32, %n: index, %c: i1) {
  %c0 = arith.constant 0 : index
  %two = arith.constant 2 : i32
  %minus = arith.constant -1 : i32
  %size = memref.dim %b, %c0 : memref<?xi32>
  affine.for %i = 0 to min affine_map<()[s0] -> (s0, 8)>()[%size] {
    OP
  }
  return
}
"""


@pytest.mark.parametrize(
    ("text", "traps", "hangs"),
    [
        ("%r = arith.divsi %x, %x : i32", True, False),
        ("%r = arith.remsi %x, %two : i32", False, False),
        ("%r = arith.divsi %x, %minus : i32", True, False),
        ("%r = arith.divui %x, %minus : i32", False, False),
        ("%r = affine.apply affine_map<(d)[s] -> (d mod s)>(%i)[%n]", True, False),
        ("%r = affine.load %a[7 - %i] : memref<8xi32>", False, False),
        ("%r = affine.load %a[%i + 1] : memref<8xi32>", True, False),
        ("%r = affine.load %b[%i] : memref<?xi32>", False, False),
        ("%r = memref.load %b[%n] : memref<?xi32>", True, False),
        ('cf.assert %c, "no"', True, True),
        ('"other.op"() : () -> ()', True, True),
        ("func.call @external() : () -> ()", True, True),
        ("func.call @adds(%x) : (i32) -> ()", False, False),
        ("func.call @divides(%x) : (i32) -> ()", True, False),
        ("func.call @recurses(%x) : (i32) -> ()", False, True),
        ("func.call @spins(%x) : (i32) -> ()", False, True),
        ("func.call @calls_out(%x) : (i32) -> ()", True, True),
    ],
)
def test_how_an_op_may_end(text, traps, hangs):
    op = Document(MODULE.replace("OP", text)).op_at(MODULE.index("OP"))
    assert (may_trap(op), may_not_return(op)) == (traps, hangs)
