// The subscript wraps around to 0.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<4xi32>, %x: i32, %y: i32) -> i32 {
  %big = arith.constant 4611686018427387904 : index
  affine.store %x, %A[0] : memref<4xi32>
  affine.store %y, %A[symbol(%big) * 4] : memref<4xi32>
  %v = affine.load %A[0] : memref<4xi32>
  return %v : i32
}
// ===== fix: forward
// unchanged
