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
// @kernel/%j vectorize=16: runs %j in 16 lanes: the innermost loop no longer waits on one chain of results, and fewer cache lines move
// An interchange would pay, but would put the parallel loop inside a serial one.
func.func @kernel(%A: memref<256x256xf32>, %B: memref<256x256xf32>) {
  affine.parallel (%j) = (0) to (256) step (16) {
    affine.for %i = 1 to 256 {
      %x = affine.vector_load %A[%i - 1, %j] : memref<256x256xf32>, vector<16xf32>
      %y = affine.vector_load %B[%i, %j] : memref<256x256xf32>, vector<16xf32>
      %s = arith.addf %x, %y : vector<16xf32>
      affine.vector_store %s, %A[%i, %j] : memref<256x256xf32>, vector<16xf32>
    }
  }
  return
}
