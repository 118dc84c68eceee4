func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  // Square.
  affine.for %i = 0 to 8 { // every cell
    %0 = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %0, %0 : i32 // x * x
    affine.store %y, %t[%i] : memref<8xi32>
  }

  // Double.
  affine.for %j = 0 to 8 {
    %0 = affine.load %t[%j] : memref<8xi32>
    %y = arith.addi %0, %0 : i32
    affine.store %y, %b[%j] : memref<8xi32>
  }
  memref.dealloc %t : memref<8xi32>
  return
}
// ===== line 11: Fuse with
// quickfix, preferred: Fuse with the loop at line 4, at depth 1, making %j serial: %t shrinks from 32 B to 4 B (assumes %a and %b do not alias)
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<1xi32>

  // Double.
  affine.for %j = 0 to 8 {
    // Square.
    // every cell
    %v0 = affine.load %a[%j] : memref<8xi32>
    %y_1 = arith.muli %v0, %v0 : i32 // x * x
    affine.store %y_1, %t[0] : memref<1xi32>
    %0 = affine.load %t[0] : memref<1xi32>
    %y = arith.addi %0, %0 : i32
    affine.store %y, %b[%j] : memref<8xi32>
  }
  memref.dealloc %t : memref<1xi32>
  return
}
// ===== fix: fuse, forward
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {

  // Double.
  affine.for %j = 0 to 8 {
    // Square.
    // every cell
    %v0 = affine.load %a[%j] : memref<8xi32>
    %y_1 = arith.muli %v0, %v0 : i32 // x * x
    %y = arith.addi %y_1, %y_1 : i32
    affine.store %y, %b[%j] : memref<8xi32>
  }
  return
}
