func.func @kernel(%a: memref<16xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %square = arith.muli %i, %i : index
    scf.for %j = %c0 to %square step %c1 {
      memref.store %x, %a[%j] : memref<16xi32>
    }
  }
  return
}
// ===== steps: 7 raise
// refused: its upper bound `%square` is the product of `%i` and `%i`
