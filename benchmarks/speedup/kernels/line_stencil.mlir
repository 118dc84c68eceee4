// A stencil of one dimension, in a time loop.
func.func @line_stencil(%A: memref<4000000xf32>, %B: memref<4000000xf32>) {
  %half = arith.constant 0.5 : f32
  affine.for %t = 0 to 16 {
    affine.for %i = 1 to 3999999 {
      %l = affine.load %A[%i - 1] : memref<4000000xf32>
      %r = affine.load %A[%i + 1] : memref<4000000xf32>
      %s = arith.addf %l, %r : f32
      %h = arith.mulf %s, %half : f32
      affine.store %h, %B[%i] : memref<4000000xf32>
    }
    affine.for %i = 1 to 3999999 {
      %l = affine.load %B[%i - 1] : memref<4000000xf32>
      %r = affine.load %B[%i + 1] : memref<4000000xf32>
      %s = arith.addf %l, %r : f32
      %h = arith.mulf %s, %half : f32
      affine.store %h, %A[%i] : memref<4000000xf32>
    }
  }
  return
}
