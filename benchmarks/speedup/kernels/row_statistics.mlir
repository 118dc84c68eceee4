// The sum and the maximum of each row of integers.
func.func @row_statistics(%M: memref<2048x1024xi32>, %sums: memref<2048xi32>, %tops: memref<2048xi32>) {
  affine.for %i = 0 to 2048 {
    affine.for %j = 0 to 1024 {
      %x = affine.load %M[%i, %j] : memref<2048x1024xi32>
      %sum = affine.load %sums[%i] : memref<2048xi32>
      %s = arith.addi %sum, %x : i32
      affine.store %s, %sums[%i] : memref<2048xi32>
      %top = affine.load %tops[%i] : memref<2048xi32>
      %t = arith.maxsi %top, %x : i32
      affine.store %t, %tops[%i] : memref<2048xi32>
    }
  }
  return
}
