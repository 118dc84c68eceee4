// An assertion touches no buffer.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<4xf32>, %x: f32, %n: index) -> f32 {
  %c9 = arith.constant 9 : index
  %ok = arith.cmpi ult, %n, %c9 : index
  affine.store %x, %A[0] : memref<4xf32>
  cf.assert %ok, "too large"
  %v = affine.load %A[0] : memref<4xf32>
  return %v : f32
}
// ===== fix: forward
// An assertion touches no buffer.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<4xf32>, %x: f32, %n: index) -> f32 {
  %c9 = arith.constant 9 : index
  %ok = arith.cmpi ult, %n, %c9 : index
  affine.store %x, %A[0] : memref<4xf32>
  cf.assert %ok, "too large"
  return %x : f32
}
