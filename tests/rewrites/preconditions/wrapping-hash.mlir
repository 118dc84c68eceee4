// Each product wraps around to 0.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<4xi32>, %x: i32, %y: i32) -> i32 {
  %factor = arith.constant 4611686018427387904 : index
  affine.store %x, %A[0] : memref<4xi32>
  affine.for %i = 4 to 9 step 4 {
    %k = arith.muli %i, %factor : index
    memref.store %y, %A[%k] : memref<4xi32>
  }
  %v = affine.load %A[0] : memref<4xi32>
  return %v : i32
}
// ===== fix: forward
// unchanged
