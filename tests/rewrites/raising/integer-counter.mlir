func.func @kernel(%a: memref<16xi32>, %n: i32) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  scf.for %i = %zero to %n step %one : i32 {
    %next = arith.addi %i, %one : i32
    %at = arith.index_cast %next : i32 to index
    memref.store %i, %a[%at] : memref<16xi32>
  }
  return
}
// ===== steps: 4 raise
// Raise the nest of %i to affine ops
func.func @kernel(%a: memref<16xi32>, %n: i32) {
  %n_index = arith.index_cast %n : i32 to index
  affine.for %i = 0 to %n_index {
    %i_i32 = arith.index_cast %i : index to i32
    affine.store %i_i32, %a[%i + 1] : memref<16xi32>
  }
  return
}
