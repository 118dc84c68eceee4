// Each body sums its attraction by all the others.
func.func @forces(%X: memref<2048xf32>, %Y: memref<2048xf32>, %F: memref<2048xf32>) {
  %soft = arith.constant 0.01 : f32
  affine.for %i = 0 to 2048 {
    affine.for %j = 0 to 2048 {
      %xi = affine.load %X[%i] : memref<2048xf32>
      %xj = affine.load %X[%j] : memref<2048xf32>
      %yi = affine.load %Y[%i] : memref<2048xf32>
      %yj = affine.load %Y[%j] : memref<2048xf32>
      %dx = arith.subf %xj, %xi : f32
      %dy = arith.subf %yj, %yi : f32
      %xx = arith.mulf %dx, %dx : f32
      %yy = arith.mulf %dy, %dy : f32
      %near = arith.addf %xx, %yy : f32
      %rr = arith.addf %near, %soft : f32
      %pull = arith.divf %dx, %rr : f32
      %old = affine.load %F[%i] : memref<2048xf32>
      %new = arith.addf %old, %pull : f32
      affine.store %new, %F[%i] : memref<2048xf32>
    }
  }
  return
}
