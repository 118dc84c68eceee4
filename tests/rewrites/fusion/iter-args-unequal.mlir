func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to 6 iter_args(%acc = %zero) -> (i32) {
    %x = affine.load %a[%i] : memref<8xi32>
    %s = arith.addi %acc, %x : i32
    affine.yield %s : i32
  }
  %peak = affine.for %j = 0 to 8 iter_args(%acc = %zero) -> (i32) {
    %x = affine.load %a[%j] : memref<8xi32>
    %s = arith.maxsi %acc, %x : i32
    affine.yield %s : i32
  }
  return %sum, %peak : i32, i32
}
// ===== fix: fuse
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %sum, %peak = affine.for %j = 0 to 8 iter_args(%acc_1 = %zero, %acc = %zero) -> (i32, i32) {
    %acc_next = affine.if affine_set<(d0) : (5 - d0 >= 0)>(%j) -> (i32) {
      %x = affine.load %a[%j] : memref<8xi32>
      %s = arith.addi %acc_1, %x : i32
      affine.yield %s : i32
    } else {
      affine.yield %acc_1 : i32
    }
    %x = affine.load %a[%j] : memref<8xi32>
    %s = arith.maxsi %acc, %x : i32
    affine.yield %acc_next, %s : i32, i32
  }
  return %sum, %peak : i32, i32
}
