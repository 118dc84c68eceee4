func.func @kernel(%a: memref<16xi32>, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %step = arith.addi %n, %c1 : index
  scf.for %i = %c0 to %c8 step %step {
    memref.store %x, %a[%i] : memref<16xi32>
  }
  return
}
// ===== steps: 6 unroll=2
// refused: the scf.for at line 6 cannot be raised: its step `%step` is not a positive constant
