// Many small products.
func.func @small_batches(%A: memref<4096x8x8xf32>, %B: memref<4096x8x8xf32>, %C: memref<4096x8x8xf32>) {
  affine.for %n = 0 to 4096 {
    affine.for %i = 0 to 8 {
      affine.for %j = 0 to 8 {
        affine.for %k = 0 to 8 {
          %x = affine.load %A[%n, %i, %k] : memref<4096x8x8xf32>
          %y = affine.load %B[%n, %k, %j] : memref<4096x8x8xf32>
          %old = affine.load %C[%n, %i, %j] : memref<4096x8x8xf32>
          %p = arith.mulf %x, %y : f32
          %new = arith.addf %old, %p : f32
          affine.store %new, %C[%n, %i, %j] : memref<4096x8x8xf32>
        }
      }
    }
  }
  return
}
