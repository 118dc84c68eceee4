// An op of the outer module names the function by its path, and takes one memref twice.
// set: assume-distinct-arguments = true
module @library {
  func.func @g(%A: memref<4xi32>, %B: memref<4xi32>, %x: i32, %y: i32) -> i32 {
    affine.store %x, %A[0] : memref<4xi32>
    affine.store %y, %B[0] : memref<4xi32>
    %v = affine.load %A[0] : memref<4xi32>
    return %v : i32
  }
}
func.func @f(%A: memref<4xi32>) {
  "acme.dispatch"(%A, %A) {entry = @library::@g} : (memref<4xi32>, memref<4xi32>) -> ()
  return
}
// ===== fix: forward
// unchanged
