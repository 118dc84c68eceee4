// Each column is twice the one to its left. The inner loop walks down the columns.
func.func @double(%A: memref<512x512xf32>) {
  affine.for %i = 1 to 512 {
    affine.for %j = 0 to 512 {
      %left = affine.load %A[%j, %i - 1] : memref<512x512xf32>
      %twice = arith.addf %left, %left : f32
      affine.store %twice, %A[%j, %i] : memref<512x512xf32>
    }
  }
  return
}
