// Größe 𝑛 = 64: doubles, then adds one.
func.func @scale_shift(%in: memref<64xf32>, %out: memref<64xf32>) {
  %one = arith.constant 1.0 : f32
  %tmp = memref.alloc() : memref<64xf32>
  affine.for %i = 0 to 64 {
    %x = affine.load %in[%i] : memref<64xf32>
    %doubled = arith.addf %x, %x : f32 // ×2 🙂
    affine.store %doubled, %tmp[%i] : memref<64xf32>
  }
  affine.for %j = 0 to 64 {
    %t = affine.load %tmp[%j] : memref<64xf32>
    %sum = arith.addf %t, %one : f32
    affine.store %sum, %out[%j] : memref<64xf32>
  }
  return
}
