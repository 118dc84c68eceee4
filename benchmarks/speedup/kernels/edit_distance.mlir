// A dynamic program on integers, with three neighbours.
func.func @edit_distance(%D: memref<2001x2001xi32>, %a: memref<2001xi32>, %b: memref<2001xi32>) {
  %one = arith.constant 1 : i32
  affine.for %i = 1 to 2001 {
    affine.for %j = 1 to 2001 {
      %x = affine.load %a[%i] : memref<2001xi32>
      %y = affine.load %b[%j] : memref<2001xi32>
      %differs = arith.cmpi ne, %x, %y : i32
      %cost = arith.extui %differs : i1 to i32
      %up = affine.load %D[%i - 1, %j] : memref<2001x2001xi32>
      %left = affine.load %D[%i, %j - 1] : memref<2001x2001xi32>
      %both = affine.load %D[%i - 1, %j - 1] : memref<2001x2001xi32>
      %near = arith.minsi %up, %left : i32
      %gap = arith.addi %near, %one : i32
      %swap = arith.addi %both, %cost : i32
      %best = arith.minsi %gap, %swap : i32
      affine.store %best, %D[%i, %j] : memref<2001x2001xi32>
    }
  }
  return
}
