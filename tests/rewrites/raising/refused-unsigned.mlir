func.func @kernel(%a: memref<16xi32>, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for unsigned %i = %c0 to %n step %c1 {
    memref.store %x, %a[%i] : memref<16xi32>
  }
  return
}
// ===== steps: 4 raise
// refused: it has the attribute `unsigned`, which is not modelled
