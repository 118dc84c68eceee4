// set: machine.threads = 2
// The lower half of the rows has three quarters of the work.
func.func @kernel(%A: memref<1024x1024xf64>) {
  affine.for %i = 0 to 1024 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
      %x = affine.load %A[%i, %j] : memref<1024x1024xf64>
      %root = math.sqrt %x : f64
      affine.store %root, %A[%i, %j] : memref<1024x1024xf64>
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i tile=128: tiles %i, for the next step
// @kernel/%i_tile/%i parallelize: shares %i among the threads: it is the outermost loop that is parallel and long enough
// set: machine.threads = 2
// The lower half of the rows has three quarters of the work.
func.func @kernel(%A: memref<1024x1024xf64>) {
  affine.for %i_tile = 0 to 1024 step 128 {
    affine.parallel (%i) = (%i_tile) to (%i_tile + 128) {
      affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
        %x = affine.load %A[%i, %j] : memref<1024x1024xf64>
        %root = math.sqrt %x : f64
        affine.store %root, %A[%i, %j] : memref<1024x1024xf64>
      }
    }
  }
  return
}
