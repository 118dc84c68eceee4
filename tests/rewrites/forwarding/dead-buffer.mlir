func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %kept = arith.constant 1 : i32
  %t = memref.alloc() : memref<8xi32>
  // Squares that nobody wants.
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %t[%i] : memref<8xi32>
  }
  memref.dealloc %t : memref<8xi32>
  return
}
// ===== line 3: dead buffer
// quickfix, preferred: Remove the dead buffer %t and its stores
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %kept = arith.constant 1 : i32
  // Squares that nobody wants.
  return
}
