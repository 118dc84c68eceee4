// A loop whose step is not positive has no known iterations, and counts as a single op.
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
// refused: could not be proven legal: scf.for at line 6 might run before the store at line 9, and scf.for at line 6 may touch any cell of %a
