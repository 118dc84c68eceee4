// An interchange would pay, but would put the parallel loop inside a serial one.
func.func @kernel(%A: memref<256x256xf32>, %B: memref<256x256xf32>) {
  affine.parallel (%j) = (0) to (256) {
    affine.for %i = 1 to 256 {
      %x = affine.load %A[%i - 1, %j] : memref<256x256xf32>
      %y = affine.load %B[%i, %j] : memref<256x256xf32>
      %s = arith.addf %x, %y : f32
      affine.store %s, %A[%i, %j] : memref<256x256xf32>
    }
  }
  return
}
// ===== optimize: all
// @kernel/%j unroll-jam=8: runs 8 iterations of %j side by side: the innermost loop no longer waits on one chain of results, and fewer cache lines move (assumes %A and %B do not alias)
// An interchange would pay, but would put the parallel loop inside a serial one.
func.func @kernel(%A: memref<256x256xf32>, %B: memref<256x256xf32>) {
  affine.parallel (%j) = (0) to (256) step (8) {
    affine.for %i = 1 to 256 {
      %x = affine.load %A[%i - 1, %j] : memref<256x256xf32>
      %y = affine.load %B[%i, %j] : memref<256x256xf32>
      %s = arith.addf %x, %y : f32
      affine.store %s, %A[%i, %j] : memref<256x256xf32>
      %x_1 = affine.load %A[%i - 1, %j + 1] : memref<256x256xf32>
      %y_1 = affine.load %B[%i, %j + 1] : memref<256x256xf32>
      %s_1 = arith.addf %x_1, %y_1 : f32
      affine.store %s_1, %A[%i, %j + 1] : memref<256x256xf32>
      %x_2 = affine.load %A[%i - 1, %j + 2] : memref<256x256xf32>
      %y_2 = affine.load %B[%i, %j + 2] : memref<256x256xf32>
      %s_2 = arith.addf %x_2, %y_2 : f32
      affine.store %s_2, %A[%i, %j + 2] : memref<256x256xf32>
      %x_3 = affine.load %A[%i - 1, %j + 3] : memref<256x256xf32>
      %y_3 = affine.load %B[%i, %j + 3] : memref<256x256xf32>
      %s_3 = arith.addf %x_3, %y_3 : f32
      affine.store %s_3, %A[%i, %j + 3] : memref<256x256xf32>
      %x_4 = affine.load %A[%i - 1, %j + 4] : memref<256x256xf32>
      %y_4 = affine.load %B[%i, %j + 4] : memref<256x256xf32>
      %s_4 = arith.addf %x_4, %y_4 : f32
      affine.store %s_4, %A[%i, %j + 4] : memref<256x256xf32>
      %x_5 = affine.load %A[%i - 1, %j + 5] : memref<256x256xf32>
      %y_5 = affine.load %B[%i, %j + 5] : memref<256x256xf32>
      %s_5 = arith.addf %x_5, %y_5 : f32
      affine.store %s_5, %A[%i, %j + 5] : memref<256x256xf32>
      %x_6 = affine.load %A[%i - 1, %j + 6] : memref<256x256xf32>
      %y_6 = affine.load %B[%i, %j + 6] : memref<256x256xf32>
      %s_6 = arith.addf %x_6, %y_6 : f32
      affine.store %s_6, %A[%i, %j + 6] : memref<256x256xf32>
      %x_7 = affine.load %A[%i - 1, %j + 7] : memref<256x256xf32>
      %y_7 = affine.load %B[%i, %j + 7] : memref<256x256xf32>
      %s_7 = arith.addf %x_7, %y_7 : f32
      affine.store %s_7, %A[%i, %j + 7] : memref<256x256xf32>
    }
  }
  return
}
