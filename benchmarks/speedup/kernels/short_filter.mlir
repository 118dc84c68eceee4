// A filter of 32 taps over a long signal.
func.func @short_filter(%S: memref<500031xf32>, %W: memref<32xf32>, %O: memref<500000xf32>) {
  affine.for %i = 0 to 500000 {
    affine.for %k = 0 to 32 {
      %x = affine.load %S[%i + %k] : memref<500031xf32>
      %y = affine.load %W[%k] : memref<32xf32>
      %old = affine.load %O[%i] : memref<500000xf32>
      %p = arith.mulf %x, %y : f32
      %new = arith.addf %old, %p : f32
      affine.store %new, %O[%i] : memref<500000xf32>
    }
  }
  return
}
