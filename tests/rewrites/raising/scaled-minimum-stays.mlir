// Eight times %big is a number that no affine set can spell.
func.func @f(%A: memref<8xi64>, %x: i64, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %big = arith.constant 0x7fffffffffffffff : index
  scf.for %i = %c0 to %c8 step %c1 {
    %m = arith.minsi %i, %big : index
    %d = arith.muli %m, %c8 : index
    %t = arith.cmpi sgt, %d, %n : index
    scf.if %t {
      memref.store %x, %A[%i] : memref<8xi64>
    }
  }
  return
}
// ===== steps: %i raise
// Raise the nest of %i to affine ops, except the scf.if at line 11 (its condition `%t` depends on `%m`, which is a minimum, which an affine op cannot take in this place)
// Eight times %big is a number that no affine set can spell.
func.func @f(%A: memref<8xi64>, %x: i64, %n: index) {
  %c8 = arith.constant 8 : index
  %big = arith.constant 0x7fffffffffffffff : index
  affine.for %i = 0 to 8 {
    %m = arith.minsi %i, %big : index
    %d = arith.muli %m, %c8 : index
    %t = arith.cmpi sgt, %d, %n : index
    scf.if %t {
      affine.store %x, %A[%i] : memref<8xi64>
    }
  }
  return
}
