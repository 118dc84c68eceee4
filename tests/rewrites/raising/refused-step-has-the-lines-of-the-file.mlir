func.func @kernel(%a: memref<8x8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c1 to %c8 step %c1 {
    scf.for %j = %c0 to %c8 step %c1 {
      %above = arith.subi %i, %c1 : index
      %v = memref.load %a[%above, %j] : memref<8x8xi32>
      memref.store %v, %a[%i, %j] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 5 parallelize
// refused: iteration (%i = 2, %j = 0) reads %a[1, 0], written at (%i = 1, %j = 0) (read after write, line 8 and line 9)
