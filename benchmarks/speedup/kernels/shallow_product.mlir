// A product with few terms, in a good order.
func.func @shallow_product(%A: memref<2048x8xf32>, %B: memref<8x2048xf32>, %C: memref<2048x2048xf32>) {
  affine.for %i = 0 to 2048 {
    affine.for %k = 0 to 8 {
      affine.for %j = 0 to 2048 {
        %x = affine.load %A[%i, %k] : memref<2048x8xf32>
        %y = affine.load %B[%k, %j] : memref<8x2048xf32>
        %old = affine.load %C[%i, %j] : memref<2048x2048xf32>
        %p = arith.mulf %x, %y : f32
        %new = arith.addf %old, %p : f32
        affine.store %new, %C[%i, %j] : memref<2048x2048xf32>
      }
    }
  }
  return
}
