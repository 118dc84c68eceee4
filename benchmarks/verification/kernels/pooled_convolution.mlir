func.func @pooled_convolution(%image: memref<1x6x10x2xf32>, %filter: memref<3x3x2x4xf32>, %out: memref<1x2x4x4xf32>) {
  %zero = arith.constant 0.0 : f32
  %features = memref.alloc() : memref<1x4x8x4xf32>
  %window = memref.alloca() : memref<2x2xf32>
  linalg.fill ins(%zero : f32) outs(%features : memref<1x4x8x4xf32>)
  linalg.conv_2d_nhwc_hwcf ins(%image, %filter : memref<1x6x10x2xf32>, memref<3x3x2x4xf32>) outs(%features : memref<1x4x8x4xf32>)
  linalg.pooling_nhwc_max {strides = dense<2> : tensor<2xi64>} ins(%features, %window : memref<1x4x8x4xf32>, memref<2x2xf32>) outs(%out : memref<1x2x4x4xf32>)
  memref.dealloc %features : memref<1x4x8x4xf32>
  return
}
