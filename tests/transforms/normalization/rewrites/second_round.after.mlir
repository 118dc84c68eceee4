func.func @f(%m: memref<11xf32>) -> f32 {
  %rows = memref.alloca() : memref<10xf32>
  %v = affine.load %rows[7] : memref<10xf32>
  return %v : f32
}
