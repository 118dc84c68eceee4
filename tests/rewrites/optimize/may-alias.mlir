// set: assume-distinct-arguments = false
func.func @kernel(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.store %zero, %c[%i, %j] : memref<64x64xf32>
      // One row times one column.
      affine.for %k = 0 to 64 {
        %x = affine.load %a[%i, %k] : memref<64x64xf32>
        %y = affine.load %b[%k, %j] : memref<64x64xf32>
        %old = affine.load %c[%i, %j] : memref<64x64xf32>
        %product = arith.mulf %x, %y : f32
        %sum = arith.addf %old, %product : f32
        affine.store %sum, %c[%i, %j] : memref<64x64xf32>
      }
    }
  }
  return
}
// ===== optimize: all
// unchanged
