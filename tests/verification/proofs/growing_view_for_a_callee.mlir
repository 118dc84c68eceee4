// An outside function may keep each view that it is given, and read it later.
func.func private @keep(memref<?xi32>)
func.func private @look()
func.func @f() {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %A = memref.alloc() : memref<8xi32>
  affine.for %i = 1 to 8 {
    %V = memref.reinterpret_cast %A to offset: [0], sizes: [%i], strides: [1] : memref<8xi32> to memref<?xi32>
    func.call @keep(%V) : (memref<?xi32>) -> ()
  }
  affine.store %one, %A[0] : memref<8xi32>
  func.call @look() : () -> ()
  return
}
// -----
// replace: store %one => store %two
// ^ unproven
