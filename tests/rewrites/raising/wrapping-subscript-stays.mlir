func.func @kernel(%a: memref<16xi32>, %x: i32) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %five = arith.constant 5 : i8
  %big = arith.constant 127 : i8
  scf.for %i = %zero to %five step %one : i8 {
    %product = arith.muli %i, %big : i8
    %rest = arith.remui %product, %five : i8
    %at = arith.index_cast %rest : i8 to index
    memref.store %x, %a[%at] : memref<16xi32>
  }
  return
}
// ===== steps: 6 raise
// Raise the nest of %i to affine ops, except the memref.store at line 10 (its subscript `%at` depends on `%rest`, which is the `arith.remui` of `%product`, which may be negative)
func.func @kernel(%a: memref<16xi32>, %x: i32) {
  %five = arith.constant 5 : i8
  %big = arith.constant 127 : i8
  affine.for %i = 0 to 5 {
    %i_i8 = arith.index_cast %i : index to i8
    %product = arith.muli %i_i8, %big : i8
    %rest = arith.remui %product, %five : i8
    %at = arith.index_cast %rest : i8 to index
    memref.store %x, %a[%at] : memref<16xi32>
  }
  return
}
