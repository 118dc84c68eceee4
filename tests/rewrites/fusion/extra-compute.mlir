func.func @kernel(%a: memref<8xi32>, %b: memref<8x4xi32>) {
  %t = memref.alloc() : memref<8xi32>
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %t[%i] : memref<8xi32>
  }
  affine.for %row = 0 to 8 {
    affine.for %col = 0 to 4 {
      %v = affine.load %t[%row] : memref<8xi32>
      affine.store %v, %b[%row, %col] : memref<8x4xi32>
    }
  }
  memref.dealloc %t : memref<8xi32>
  return
}
// ===== fix: fuse
func.func @kernel(%a: memref<8xi32>, %b: memref<8x4xi32>) {
  %t = memref.alloc() : memref<1xi32>
  affine.for %row = 0 to 8 {
    %x = affine.load %a[%row] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %t[0] : memref<1xi32>
    affine.for %col = 0 to 4 {
      %v = affine.load %t[0] : memref<1xi32>
      affine.store %v, %b[%row, %col] : memref<8x4xi32>
    }
  }
  memref.dealloc %t : memref<1xi32>
  return
}
// ===== line 8: depth 2
// refactor.rewrite: Fuse with the loop at line 3 (82% extra compute), at depth 2, recomputing, making %row and %col serial (assumes %a and %b do not alias)
func.func @kernel(%a: memref<8xi32>, %b: memref<8x4xi32>) {
  %t = memref.alloc() : memref<1xi32>
  affine.for %row = 0 to 8 {
    affine.for %col = 0 to 4 {
      %x = affine.load %a[%row] : memref<8xi32>
      %y = arith.muli %x, %x : i32
      affine.store %y, %t[0] : memref<1xi32>
      %v = affine.load %t[0] : memref<1xi32>
      affine.store %v, %b[%row, %col] : memref<8x4xi32>
    }
  }
  memref.dealloc %t : memref<1xi32>
  return
}
