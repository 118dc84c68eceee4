// The mask would be a remainder by 2^63, which no affine map can spell.
func.func @f(%A: memref<8xi64>, %x: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %m = arith.constant 0x7fffffffffffffff : index
  scf.for %i = %c0 to %c8 step %c1 {
    %d = arith.subi %i, %c1 : index
    %h = arith.andi %d, %m : index
    %t = arith.cmpi slt, %h, %c8 : index
    scf.if %t {
      memref.store %x, %A[%h] : memref<8xi64>
    }
  }
  return
}
// ===== steps: %i raise
// Raise the nest of %i to affine ops, except the scf.if at line 11 (its condition `%t` depends on `%h`, which is too large an expression for an affine map) and 1 more op
// The mask would be a remainder by 2^63, which no affine map can spell.
func.func @f(%A: memref<8xi64>, %x: i64) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %m = arith.constant 0x7fffffffffffffff : index
  affine.for %i = 0 to 8 {
    %d = arith.subi %i, %c1 : index
    %h = arith.andi %d, %m : index
    %t = arith.cmpi slt, %h, %c8 : index
    scf.if %t {
      memref.store %x, %A[%h] : memref<8xi64>
    }
  }
  return
}
