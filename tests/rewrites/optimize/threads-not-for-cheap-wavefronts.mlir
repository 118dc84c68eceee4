// set: machine.threads = 2
// The tiles on a diagonal are parallel, but each is too cheap to move to another core.
func.func @kernel(%G: memref<769x769xi32>) {
  affine.for %i = 1 to 769 {
    affine.for %j = 1 to 769 {
      %up = affine.load %G[%i - 1, %j] : memref<769x769xi32>
      %left = affine.load %G[%i, %j - 1] : memref<769x769xi32>
      %s = arith.addi %up, %left : i32
      affine.store %s, %G[%i, %j] : memref<769x769xi32>
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i unroll-jam=8: runs 8 iterations of %i side by side: the innermost loop no longer waits on one chain of results
// @kernel forward: removes redundant loads, dead stores and unused buffers
// set: machine.threads = 2
// The tiles on a diagonal are parallel, but each is too cheap to move to another core.
func.func @kernel(%G: memref<769x769xi32>) {
  affine.for %i = 1 to 769 step 8 {
    affine.for %j = 1 to 769 {
      %up = affine.load %G[%i - 1, %j] : memref<769x769xi32>
      %left = affine.load %G[%i, %j - 1] : memref<769x769xi32>
      %s = arith.addi %up, %left : i32
      affine.store %s, %G[%i, %j] : memref<769x769xi32>
      %left_1 = affine.load %G[%i + 1, %j - 1] : memref<769x769xi32>
      %s_1 = arith.addi %s, %left_1 : i32
      affine.store %s_1, %G[%i + 1, %j] : memref<769x769xi32>
      %left_2 = affine.load %G[%i + 2, %j - 1] : memref<769x769xi32>
      %s_2 = arith.addi %s_1, %left_2 : i32
      affine.store %s_2, %G[%i + 2, %j] : memref<769x769xi32>
      %left_3 = affine.load %G[%i + 3, %j - 1] : memref<769x769xi32>
      %s_3 = arith.addi %s_2, %left_3 : i32
      affine.store %s_3, %G[%i + 3, %j] : memref<769x769xi32>
      %left_4 = affine.load %G[%i + 4, %j - 1] : memref<769x769xi32>
      %s_4 = arith.addi %s_3, %left_4 : i32
      affine.store %s_4, %G[%i + 4, %j] : memref<769x769xi32>
      %left_5 = affine.load %G[%i + 5, %j - 1] : memref<769x769xi32>
      %s_5 = arith.addi %s_4, %left_5 : i32
      affine.store %s_5, %G[%i + 5, %j] : memref<769x769xi32>
      %left_6 = affine.load %G[%i + 6, %j - 1] : memref<769x769xi32>
      %s_6 = arith.addi %s_5, %left_6 : i32
      affine.store %s_6, %G[%i + 6, %j] : memref<769x769xi32>
      %left_7 = affine.load %G[%i + 7, %j - 1] : memref<769x769xi32>
      %s_7 = arith.addi %s_6, %left_7 : i32
      affine.store %s_7, %G[%i + 7, %j] : memref<769x769xi32>
    }
  }
  return
}
