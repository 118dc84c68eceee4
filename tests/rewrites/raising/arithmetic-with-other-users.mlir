func.func @kernel(%a: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %twice = arith.muli %i, %c2 : index
    %word = arith.index_cast %twice : index to i32
    memref.store %word, %a[%twice] : memref<16xi32>
  }
  return
}
// ===== steps: 6 raise
// Raise the nest of %i to affine ops
func.func @kernel(%a: memref<16xi32>) {
  %c2 = arith.constant 2 : index
  affine.for %i = 0 to 8 {
    %twice = arith.muli %i, %c2 : index
    %word = arith.index_cast %twice : index to i32
    affine.store %word, %a[%i * 2] : memref<16xi32>
  }
  return
}
