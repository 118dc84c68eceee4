// The cast keeps only the low 64 bits, so the loop runs no iteration.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<4xi32>, %x: i32, %y: i32) {
  %big = arith.constant 18446744073709551616 : i66
  %n = arith.index_cast %big : i66 to index
  affine.store %y, %A[0] : memref<4xi32>
  affine.for %i = 0 to %n {
    affine.store %x, %A[0] : memref<4xi32>
  }
  return
}
// ===== fix: forward
// unchanged
