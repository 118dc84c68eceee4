func.func @kernel(%a: memref<16xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %last = scf.for %i = %c0 to %c4 step %c1 iter_args(%end = %c1) -> index {
    scf.for %j = %c0 to %end step %c1 {
      memref.store %x, %a[%j] : memref<16xi32>
    }
    %next = arith.addi %end, %end : index
    scf.yield %next : index
  }
  return
}
// ===== steps: 6 raise
// refused: its upper bound `%end` is carried from one iteration to the next
