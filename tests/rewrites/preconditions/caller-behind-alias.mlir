// The call, whose callee is an alias, passes one memref twice.
// set: assume-distinct-arguments = true
#callee = @g
func.func private @g(%A: memref<4xi32>, %B: memref<4xi32>) -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  affine.store %one, %A[0] : memref<4xi32>
  affine.store %two, %B[0] : memref<4xi32>
  %v = affine.load %A[0] : memref<4xi32>
  return %v : i32
}
func.func @kernel(%A: memref<4xi32>) -> i32 {
  %r = "func.call"(%A, %A) <{callee = #callee}> : (memref<4xi32>, memref<4xi32>) -> i32
  return %r : i32
}
// ===== fix: forward
// unchanged
