// set: machine.threads = 2
// The fusion makes the rows of the first nest serial, but the threads can share the columns.
func.func @kernel(%A: memref<2048x512xf64> {llvm.noalias}, %sums: memref<512xf64> {llvm.noalias}) {
  %roots = memref.alloc() : memref<2048x512xf64>
  affine.for %i = 0 to 2048 {
    affine.for %j = 0 to 512 {
      %x = affine.load %A[%i, %j] : memref<2048x512xf64>
      %root = math.sqrt %x : f64
      affine.store %root, %roots[%i, %j] : memref<2048x512xf64>
    }
  }
  affine.for %i = 0 to 2048 {
    affine.for %j = 0 to 512 {
      %root = affine.load %roots[%i, %j] : memref<2048x512xf64>
      %sum = affine.load %sums[%j] : memref<512xf64>
      %new = arith.addf %sum, %root : f64
      affine.store %new, %sums[%j] : memref<512xf64>
    }
  }
  memref.dealloc %roots : memref<2048x512xf64>
  return
}
// ===== optimize: all
// @kernel/%i:2 fuse=%i: at depth 2, making %j serial: %roots shrinks from 8 MB to 8 B
// @kernel forward: removes redundant loads, dead stores and unused buffers
// @kernel/%i/%j tile=256: tiles %j, for the next step
// @kernel/%i interchange: puts the loops in the order (%j_tile, %i), for the next step
// @kernel/%j_tile parallelize: shares %j_tile among the threads: no block needs anything of another
// set: machine.threads = 2
// The fusion makes the rows of the first nest serial, but the threads can share the columns.
func.func @kernel(%A: memref<2048x512xf64> {llvm.noalias}, %sums: memref<512xf64> {llvm.noalias}) {
  affine.parallel (%j_tile) = (0) to (512) step (256) {
    affine.for %i = 0 to 2048 {
      affine.for %j = affine_map<(d0) -> (d0)>(%j_tile) to affine_map<(d0) -> (d0 + 256)>(%j_tile) {
        %x = affine.load %A[%i, %j] : memref<2048x512xf64>
        %root_1 = math.sqrt %x : f64
        %sum = affine.load %sums[%j] : memref<512xf64>
        %new = arith.addf %sum, %root_1 : f64
        affine.store %new, %sums[%j] : memref<512xf64>
      }
    }
  }
  return
}
