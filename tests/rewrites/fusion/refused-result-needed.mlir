func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %zero = arith.constant 0 : i32
  %sum = affine.for %i = 0 to 8 iter_args(%acc = %zero) -> (i32) {
    %x = affine.load %a[%i] : memref<8xi32>
    %s = arith.addi %acc, %x : i32
    affine.yield %s : i32
  }
  affine.for %j = 0 to 8 {
    affine.store %sum, %b[%j] : memref<8xi32>
  }
  return
}
// ===== line 8: Fuse with
// disabled: the second loop uses the first loop's result %sum, which exists only once that loop has ended
