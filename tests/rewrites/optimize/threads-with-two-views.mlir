// set: machine.threads = 2
// Under OpenMP the compiler would not vectorize a loop with two views of one buffer.
func.func @kernel(%A: memref<512x1024xf32>, %x: f32) {
  %flat = memref.collapse_shape %A [[0, 1]] : memref<512x1024xf32> into memref<524288xf32>
  affine.for %i = 0 to 512 {
    affine.for %j = 0 to 1024 {
      %a = affine.load %flat[%i * 1024 + %j] : memref<524288xf32>
      %b = arith.divf %a, %x : f32
      affine.store %b, %A[%i, %j] : memref<512x1024xf32>
    }
  }
  return
}
// ===== optimize: all
// unchanged
