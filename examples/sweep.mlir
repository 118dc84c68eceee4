// Each cell adds the one above it and to the right, so rows may not run side by side.
func.func @sweep(%A: memref<9x9xf32>) {
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      %above = affine.load %A[%i - 1, %j + 1] : memref<9x9xf32>
      %here = affine.load %A[%i, %j] : memref<9x9xf32>
      %sum = arith.addf %above, %here : f32
      affine.store %sum, %A[%i, %j] : memref<9x9xf32>
    }
  }
  return
}
