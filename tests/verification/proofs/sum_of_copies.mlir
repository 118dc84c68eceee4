// The summands come from a cycle of copies, which the search for their origins has to leave.
func.func @sum(%A: memref<9xi32>, %start: i32) -> i32 {
  affine.for %i = 0 to 8 {
    %x = affine.load %A[%i] : memref<9xi32>
    affine.store %x, %A[%i + 1] : memref<9xi32>
  }
  %sum = affine.for %i = 0 to 8 iter_args(%s = %start) -> i32 {
    %x = affine.load %A[%i] : memref<9xi32>
    %y = arith.muli %x, %x : i32
    %t = arith.addi %s, %y : i32
    affine.yield %t : i32
  }
  return %sum : i32
}
// -----
// replace: 8 iter_args => 7 iter_args
// ^ different
