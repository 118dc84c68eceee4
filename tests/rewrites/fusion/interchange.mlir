func.func @kernel(%a: memref<8xi32>, %b: memref<8x4xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : memref<8xi32>
  }
  affine.for %col = 0 to 4 {
    affine.for %row = 0 to 8 {
      %v = affine.load %a[%row] : memref<8xi32>
      affine.store %v, %b[%row, %col] : memref<8x4xi32>
    }
  }
  return
}
// ===== line 7: Fuse with
// quickfix, preferred: Fuse with the loop at line 2, at depth 1, after interchanging the consumer to (%row, %col) (assumes %a and %b do not alias)
func.func @kernel(%a: memref<8xi32>, %b: memref<8x4xi32>) {
  affine.for %row = 0 to 8 {
    %x = affine.load %a[%row] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%row] : memref<8xi32>
    affine.for %col = 0 to 4 {
      %v = affine.load %a[%row] : memref<8xi32>
      affine.store %v, %b[%row, %col] : memref<8x4xi32>
    }
  }
  return
}
