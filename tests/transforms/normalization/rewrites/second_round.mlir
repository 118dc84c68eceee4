func.func @f(%m: memref<6xf32, affine_map<(i) -> (i * 2)>>) -> f32 {
  %c0 = arith.constant 0 : index
  %pitch = memref.dim %m, %c0 : memref<6xf32, affine_map<(i) -> (i * 2)>>
  %rows = memref.alloca()[%pitch] : memref<2x4xf32, strided<[?, 1]>>
  %v = affine.load %rows[1, 1] : memref<2x4xf32, strided<[?, 1]>>
  return %v : f32
}
