// %b is the least integer, so `5 - %b` would overflow.
func.func @f(%A: memref<8xi64>, %x: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %z = arith.constant 0 : i64
  %five = arith.constant 5 : i64
  %top = arith.constant 0x8000000000000000 : i64
  %a = arith.andi %x, %z : i64
  %b = arith.ori %a, %top : i64
  %m = arith.maxsi %b, %z : i64
  scf.for %i = %c0 to %c8 step %c1 {
    %t = arith.cmpi sle, %m, %five : i64
    scf.if %t {
      memref.store %x, %A[%i] : memref<8xi64>
    }
  }
  return
}
// ===== steps: %i raise
// Raise the nest of %i to affine ops
// %b is the least integer, so `5 - %b` would overflow.
func.func @f(%A: memref<8xi64>, %x: i64) {
  %z = arith.constant 0 : i64
  %top = arith.constant 0x8000000000000000 : i64
  %a = arith.andi %x, %z : i64
  %b = arith.ori %a, %top : i64
  %m = arith.maxsi %b, %z : i64
  %m_index = arith.index_cast %m : i64 to index
  affine.for %i = 0 to 8 {
    affine.if affine_set<()[s0] : (5 - s0 >= 0)>()[%m_index] {
      affine.store %x, %A[%i] : memref<8xi64>
    }
  }
  return
}
