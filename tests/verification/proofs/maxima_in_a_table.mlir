// Each cell is a maximum that takes in other cells, and its terms come in another order.
func.func @table(%T: memref<16xi32>, %W: memref<16xi32>) {
  affine.for %i = 1 to 16 {
    affine.for %k = 0 to affine_map<(i) -> (i)>(%i) {
      %best = affine.load %T[%i] : memref<16xi32>
      %other = affine.load %T[%k] : memref<16xi32>
      %weight = affine.load %W[%k] : memref<16xi32>
      %sum = arith.addi %other, %weight : i32
      %is_better = arith.cmpi sgt, %sum, %best : i32
      %new = arith.select %is_better, %sum, %best : i32
      affine.store %new, %T[%i] : memref<16xi32>
    }
  }
  return
}
// -----
// replace: %T[%k] => %T[%i - 1 - %k]
// replace: %W[%k] => %W[%i - 1 - %k]
// ^ equivalent
// -----
// replace: arith.select %is_better, %sum, %best => arith.maxsi %best, %sum
// ^ equivalent
// -----
// replace: arith.select %is_better, %sum, %best => arith.maxui %best, %sum
// ^ unproven
// -----
// replace: arith.select %is_better, %sum, %best => arith.minsi %best, %sum
// ^ different
// -----
// replace: %T[%k] => %T[%i - 1 - %k]
// ^ different
// -----
// replace: %T[%k] => %T[%i - %k]
// replace: %W[%k] => %W[%i - %k]
// ^ different
