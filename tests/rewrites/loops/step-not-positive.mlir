// A loop whose step is not positive has no known iterations, and moves as a whole.
func.func @kernel(%a: memref<8xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %back = arith.constant -1 : index
  affine.for %i = 0 to 8 {
    scf.for %j = %c0 to %c0 step %back {
      affine.store %x, %a[%i] : memref<8xi32>
    }
    affine.store %x, %a[%i] : memref<8xi32>
  }
  return
}
// ===== steps: 5 distribute
// Distribute %i
// A loop whose step is not positive has no known iterations, and moves as a whole.
func.func @kernel(%a: memref<8xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %back = arith.constant -1 : index
  affine.for %i = 0 to 8 {
    scf.for %j = %c0 to %c0 step %back {
      affine.store %x, %a[%i] : memref<8xi32>
    }
  }
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i] : memref<8xi32>
  }
  return
}
