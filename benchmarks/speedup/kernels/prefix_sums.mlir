// Running sums along each row.
func.func @prefix_sums(%A: memref<2048x2048xf32>) {
  affine.for %i = 0 to 2048 {
    affine.for %j = 1 to 2048 {
      %x = affine.load %A[%i, %j - 1] : memref<2048x2048xf32>
      %y = affine.load %A[%i, %j] : memref<2048x2048xf32>
      %s = arith.addf %x, %y : f32
      affine.store %s, %A[%i, %j] : memref<2048x2048xf32>
    }
  }
  return
}
