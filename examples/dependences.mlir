// Hover over the loops and the loads: rows are independent, columns are not.
func.func @prefix_sums(%a: memref<32x64xf32>) {
  affine.for %i = 0 to 32 {
    affine.for %j = 1 to 64 {
      %left = affine.load %a[%i, %j - 1] : memref<32x64xf32>
      %here = affine.load %a[%i, %j] : memref<32x64xf32>
      %sum = arith.addf %left, %here : f32
      affine.store %sum, %a[%i, %j] : memref<32x64xf32>
    }
  }
  return
}
