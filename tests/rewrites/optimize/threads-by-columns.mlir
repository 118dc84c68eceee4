// set: machine.threads = 2
// The rows depend on each other and one row is short, so each thread takes half of the columns.
func.func @kernel(%A: memref<2048x512xf64> {llvm.noalias}, %sums: memref<512xf64> {llvm.noalias}) {
  affine.for %i = 0 to 2048 {
    affine.for %j = 0 to 512 {
      %x = affine.load %A[%i, %j] : memref<2048x512xf64>
      %sum = affine.load %sums[%j] : memref<512xf64>
      %q = arith.divf %sum, %x : f64
      affine.store %q, %sums[%j] : memref<512xf64>
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i/%j tile=256: tiles %j, for the next step
// @kernel/%i interchange: puts the loops in the order (%j_tile, %i), for the next step
// @kernel/%j_tile parallelize: shares %j_tile among the threads: no block needs anything of another
// set: machine.threads = 2
// The rows depend on each other and one row is short, so each thread takes half of the columns.
func.func @kernel(%A: memref<2048x512xf64> {llvm.noalias}, %sums: memref<512xf64> {llvm.noalias}) {
  affine.parallel (%j_tile) = (0) to (512) step (256) {
    affine.for %i = 0 to 2048 {
      affine.for %j = affine_map<(d0) -> (d0)>(%j_tile) to affine_map<(d0) -> (d0 + 256)>(%j_tile) {
        %x = affine.load %A[%i, %j] : memref<2048x512xf64>
        %sum = affine.load %sums[%j] : memref<512xf64>
        %q = arith.divf %sum, %x : f64
        affine.store %q, %sums[%j] : memref<512xf64>
      }
    }
  }
  return
}
