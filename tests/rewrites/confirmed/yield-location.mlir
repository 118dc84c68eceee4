// A yield that is written anew keeps its attributes and its location.
func.func @kernel(%A: memref<8xi32>, %x: i32) -> i32 {
  %r = affine.for %i = 0 to 8 iter_args(%sum = %x) -> (i32) {
    %v = affine.load %A[%i] : memref<8xi32>
    %s = arith.addi %sum, %v : i32
    affine.yield {my.tag} %s : i32 loc("k.c":4:1)
  } loc("k.c":1:1)
  return %r : i32
}
// ===== steps: 3 unroll=2
// Unroll %i by 2
// A yield that is written anew keeps its attributes and its location.
func.func @kernel(%A: memref<8xi32>, %x: i32) -> i32 {
  %r = affine.for %i = 0 to 8 step 2 iter_args(%sum = %x) -> (i32) {
    %v = affine.load %A[%i] : memref<8xi32>
    %s = arith.addi %sum, %v : i32
    %v_1 = affine.load %A[%i + 1] : memref<8xi32>
    %s_1 = arith.addi %s, %v_1 : i32
    affine.yield {my.tag} %s_1 : i32 loc("k.c":4:1)
  } loc("k.c":1:1)
  return %r : i32
}
