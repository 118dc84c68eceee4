func.func @kernel(%a: memref<4x6xi32>, %b: memref<6x4xi32>) {
  %t = memref.alloca() : memref<4x6xi32>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 6 {
      %x = affine.load %a[%i, %j] : memref<4x6xi32>
      affine.store %x, %t[%i, %j] : memref<4x6xi32>
    }
  }
  affine.for %row = 0 to 6 {
    affine.for %col = 0 to 4 {
      %y = affine.load %t[%col, %row] : memref<4x6xi32>
      affine.store %y, %b[%row, %col] : memref<6x4xi32>
    }
  }
  return
}
// ===== line 9: depth 2
// quickfix, preferred: Fuse with the loop at line 3, at depth 2, interchanging the loops of the first nest, making %row and %col serial (assumes %a and %b do not alias)
func.func @kernel(%a: memref<4x6xi32>, %b: memref<6x4xi32>) {
  %t = memref.alloca() : memref<1x1xi32>
  affine.for %row = 0 to 6 {
    affine.for %col = 0 to 4 {
      %x = affine.load %a[%col, %row] : memref<4x6xi32>
      affine.store %x, %t[0, 0] : memref<1x1xi32>
      %y = affine.load %t[0, 0] : memref<1x1xi32>
      affine.store %y, %b[%row, %col] : memref<6x4xi32>
    }
  }
  return
}
// ===== line 9: depth 1
// refactor.rewrite: Fuse with the loop at line 3, at depth 1, interchanging the loops of the first nest, making %row serial (assumes %a and %b do not alias)
func.func @kernel(%a: memref<4x6xi32>, %b: memref<6x4xi32>) {
  %t = memref.alloca() : memref<4x1xi32>
  affine.for %row = 0 to 6 {
    affine.for %i = 0 to 4 {
      %x = affine.load %a[%i, %row] : memref<4x6xi32>
      affine.store %x, %t[%i, 0] : memref<4x1xi32>
    }
    affine.for %col = 0 to 4 {
      %y = affine.load %t[%col, 0] : memref<4x1xi32>
      affine.store %y, %b[%row, %col] : memref<6x4xi32>
    }
  }
  return
}
