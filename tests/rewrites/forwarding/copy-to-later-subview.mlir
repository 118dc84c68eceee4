// The subview moves above the loop, whose body has its own use for the name.
func.func @kernel(%a: memref<4xi32>, %o: memref<4x4xi32>) {
  %t = memref.alloc() : memref<4xi32>
  affine.for %i = 0 to 4 {
    %row = affine.load %a[%i] : memref<4xi32>
    affine.store %row, %t[3 - %i] : memref<4xi32>
  }
  // The third row.
  %row = memref.subview %o[2, 0] [1, 4] [1, 1] : memref<4x4xi32> to memref<4xi32, strided<[1], offset: 8>>
  memref.copy %t, %row : memref<4xi32> to memref<4xi32, strided<[1], offset: 8>>
  memref.dealloc %t : memref<4xi32>
  return
}
// ===== line 10: Write
// quickfix, preferred: Write %row directly and remove %t (assumes %o and %a do not alias)
// The subview moves above the loop, whose body has its own use for the name.
func.func @kernel(%a: memref<4xi32>, %o: memref<4x4xi32>) {
  // The third row.
  %row_1 = memref.subview %o[2, 0] [1, 4] [1, 1] : memref<4x4xi32> to memref<4xi32, strided<[1], offset: 8>>
  affine.for %i = 0 to 4 {
    %row = affine.load %a[%i] : memref<4xi32>
    affine.store %row, %row_1[3 - %i] : memref<4xi32, strided<[1], offset: 8>>
  }
  return
}
