func.func @kernel(%a: memref<16xi32>, %n: i32, %x: i32) {
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  scf.for %i = %zero to %n step %two : i32 {
    %at = arith.index_cast %i : i32 to index
    memref.store %x, %a[%at] : memref<16xi32>
    %square = arith.muli %at, %at : index
    %v = arith.index_cast %square : index to i32
    memref.store %v, %a[%at] : memref<16xi32>
  }
  return
}
// ===== steps: 4 raise
// Raise the nest of %i to affine ops
func.func @kernel(%a: memref<16xi32>, %n: i32, %x: i32) {
  %n_index = arith.index_cast %n : i32 to index
  affine.for %i = 0 to %n_index step 2 {
    affine.store %x, %a[%i] : memref<16xi32>
    %square = arith.muli %i, %i : index
    %v = arith.index_cast %square : index to i32
    affine.store %v, %a[%i] : memref<16xi32>
  }
  return
}
