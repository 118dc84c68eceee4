// The loop in between moves below names that it also uses.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>, %z: i32) -> (i32, i32) {
  %p = affine.for %i = 0 to 8 iter_args(%s = %z) -> i32 {
    %a = affine.load %A[%i] : memref<8xi32>
    %q = arith.addi %a, %s : i32
    affine.store %q, %B[%i] : memref<8xi32>
    affine.yield %q : i32
  }
  %a = affine.for %i = 0 to 2 iter_args(%s = %p) -> i32 {
    %q = arith.addi %s, %s : i32
    %q_1 = arith.addi %q, %q : i32
    affine.yield %q_1 : i32
  }
  %i = arith.constant 2 : i32
  %q = affine.for %j = 0 to 8 iter_args(%s = %i) -> i32 {
    %b = affine.load %B[%j] : memref<8xi32>
    %c = arith.addi %b, %s : i32
    affine.yield %c : i32
  }
  return %a, %q : i32, i32
}
// ===== fix: fuse
// The loop in between moves below names that it also uses.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>, %z: i32) -> (i32, i32) {
  %i = arith.constant 2 : i32
  %p, %q = affine.for %j = 0 to 8 iter_args(%s_1 = %z, %s = %i) -> (i32, i32) {
    %a_1 = affine.load %A[%j] : memref<8xi32>
    %q = arith.addi %a_1, %s_1 : i32
    affine.store %q, %B[%j] : memref<8xi32>
    %b = affine.load %B[%j] : memref<8xi32>
    %c = arith.addi %b, %s : i32
    affine.yield %q, %c : i32, i32
  }
  %a = affine.for %i_1 = 0 to 2 iter_args(%s = %p) -> i32 {
    %q_2 = arith.addi %s, %s : i32
    %q_1 = arith.addi %q_2, %q_2 : i32
    affine.yield %q_1 : i32
  }
  return %a, %q : i32, i32
}
