// The loop counts so high that its subscript wraps around to 0.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<4xi32>, %x: i32, %y: i32) -> i32 {
  affine.store %x, %A[0] : memref<4xi32>
  affine.for %i = 2305843009213693952 to 2305843009213693953 {
    affine.store %y, %A[%i * 8] : memref<4xi32>
  }
  %v = affine.load %A[0] : memref<4xi32>
  return %v : i32
}
// ===== fix: forward
// unchanged
