// A product with the minimum for its sum.
func.func @tropical_product(%A: memref<256x256xf32>, %B: memref<256x256xf32>, %C: memref<256x256xf32>) {
  affine.for %i = 0 to 256 {
    affine.for %k = 0 to 256 {
      affine.for %j = 0 to 256 {
        %x = affine.load %A[%i, %k] : memref<256x256xf32>
        %y = affine.load %B[%k, %j] : memref<256x256xf32>
        %old = affine.load %C[%i, %j] : memref<256x256xf32>
        %via = arith.addf %x, %y : f32
        %new = arith.minimumf %old, %via : f32
        affine.store %new, %C[%i, %j] : memref<256x256xf32>
      }
    }
  }
  return
}
