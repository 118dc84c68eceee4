func.func @kernel(%a: memref<16xi32>, %n: i8, %x: i32) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i8
  %two = arith.constant 2 : i8
  scf.for %i = %zero to %n step %two : i8 {
    memref.store %x, %a[%c0] : memref<16xi32>
  }
  return
}
// ===== steps: 5 raise
// refused: its counter `%i` may overflow its `i8`
