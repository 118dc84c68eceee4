func.func @kernel(%a: memref<16xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    memref.store %x, %a[%i] : memref<16xi32>
  } {step = 2 : index}
  return
}
// ===== steps: 5 raise
// refused: its attribute `step` would mean something else on an affine op
