// An unknown op names the function in an attribute, and takes one memref twice.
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
func.func @f(%A: memref<4xi32>) -> i32 {
  %r = "acme.spawn"(%A, %A) {entries = [#callee]} : (memref<4xi32>, memref<4xi32>) -> i32
  return %r : i32
}
// ===== fix: forward
// unchanged
