// set: machine.threads = 2
// The time loop is serial, and the last loop is too short to share.
func.func @kernel(%A: memref<256x512xf64>, %B: memref<256x512xf64>) {
  affine.for %t = 0 to 2 {
    affine.for %i = 1 to 256 {
      affine.for %j = 0 to 512 {
        %x = affine.load %A[%i - 1, %j] : memref<256x512xf64>
        %y = affine.load %B[%i, %j] : memref<256x512xf64>
        %q = arith.divf %x, %y : f64
        affine.store %q, %B[%i, %j] : memref<256x512xf64>
      }
    }
    affine.for %j = 0 to 512 {
      %x = affine.load %B[1, %j] : memref<256x512xf64>
      affine.store %x, %A[0, %j] : memref<256x512xf64>
    }
  }
  return
}
// ===== optimize: all
// @kernel/%t/%i parallelize: shares %i among the threads: it is the outermost loop that is parallel and long enough
// set: machine.threads = 2
// The time loop is serial, and the last loop is too short to share.
func.func @kernel(%A: memref<256x512xf64>, %B: memref<256x512xf64>) {
  affine.for %t = 0 to 2 {
    affine.parallel (%i) = (1) to (256) {
      affine.for %j = 0 to 512 {
        %x = affine.load %A[%i - 1, %j] : memref<256x512xf64>
        %y = affine.load %B[%i, %j] : memref<256x512xf64>
        %q = arith.divf %x, %y : f64
        affine.store %q, %B[%i, %j] : memref<256x512xf64>
      }
    }
    affine.for %j = 0 to 512 {
      %x = affine.load %B[1, %j] : memref<256x512xf64>
      affine.store %x, %A[0, %j] : memref<256x512xf64>
    }
  }
  return
}
