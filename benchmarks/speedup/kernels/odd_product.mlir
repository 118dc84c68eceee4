// A product whose sizes divide by nothing.
func.func @odd_product(%A: memref<131x257xf32>, %B: memref<257x203xf32>, %C: memref<131x203xf32>) {
  affine.for %i = 0 to 131 {
    affine.for %j = 0 to 203 {
      affine.for %k = 0 to 257 {
        %x = affine.load %A[%i, %k] : memref<131x257xf32>
        %y = affine.load %B[%k, %j] : memref<257x203xf32>
        %old = affine.load %C[%i, %j] : memref<131x203xf32>
        %p = arith.mulf %x, %y : f32
        %new = arith.addf %old, %p : f32
        affine.store %new, %C[%i, %j] : memref<131x203xf32>
      }
    }
  }
  return
}
