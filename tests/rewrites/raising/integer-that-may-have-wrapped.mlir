func.func @kernel(%a: memref<16xi32>, %n: i32, %x: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %end = arith.subi %n, %one : i32
  scf.for %i = %zero to %end step %one : i32 {
    %at = arith.index_cast %i : i32 to index
    memref.store %x, %a[%at] : memref<16xi32>
  }
  return
}
// ===== steps: 5 raise
// Raise the nest of %i to affine ops
func.func @kernel(%a: memref<16xi32>, %n: i32, %x: i32) {
  %one = arith.constant 1 : i32
  %end = arith.subi %n, %one : i32
  %end_index = arith.index_cast %end : i32 to index
  affine.for %i = 0 to %end_index {
    affine.store %x, %a[%i] : memref<16xi32>
  }
  return
}
