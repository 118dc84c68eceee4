// The cast keeps only the low 64 bits, which are 0.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<4xi32>) -> i32 {
  %big = arith.constant 18446744073709551616 : i128
  %k = arith.index_cast %big : i128 to index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  affine.store %one, %A[0] : memref<4xi32>
  affine.store %two, %A[symbol(%k)] : memref<4xi32>
  %v = affine.load %A[0] : memref<4xi32>
  return %v : i32
}
// ===== fix: forward
// unchanged
