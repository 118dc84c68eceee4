// The product wraps around to 0.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<4xi32>, %x: i32, %y: i32) -> i32 {
  %half = arith.constant 4611686018427387904 : index
  %c4 = arith.constant 4 : index
  %zero = arith.muli %half, %c4 : index
  affine.store %x, %A[0] : memref<4xi32>
  memref.store %y, %A[%zero] : memref<4xi32>
  %v = affine.load %A[0] : memref<4xi32>
  return %v : i32
}
// ===== fix: forward
// unchanged
