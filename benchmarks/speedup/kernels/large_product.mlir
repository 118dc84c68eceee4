// A product that fits into no cache but the last, with rows a page apart.
func.func @large_product(%A: memref<512x1024xf32>, %B: memref<1024x1024xf32>, %C: memref<512x1024xf32>) {
  affine.for %i = 0 to 512 {
    affine.for %k = 0 to 1024 {
      affine.for %j = 0 to 1024 {
        %x = affine.load %A[%i, %k] : memref<512x1024xf32>
        %y = affine.load %B[%k, %j] : memref<1024x1024xf32>
        %old = affine.load %C[%i, %j] : memref<512x1024xf32>
        %p = arith.mulf %x, %y : f32
        %new = arith.addf %old, %p : f32
        affine.store %new, %C[%i, %j] : memref<512x1024xf32>
      }
    }
  }
  return
}
