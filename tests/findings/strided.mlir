// set: select = ["strided-access"]
// Both accesses walk down a column.
func.func @columns(%a: memref<64x64xf32>, %b: memref<64x64xf32>) {
  affine.for %j = 1 to 63 {
    affine.for %i = 1 to 63 {
    // ^ strided-access: each iteration of this innermost loop moves %a[%i, %j] by 256 B; with %j innermost it would stay within a row (interchange at line 4) (assumes %a and %b do not alias)
      %v = affine.load %a[%i, %j] : memref<64x64xf32>
      affine.store %v, %b[%i, %j] : memref<64x64xf32>
    }
  }
  return
}
// One of the two walks down a column in either order.
func.func @transpose(%a: memref<64x64xf32>, %b: memref<64x64xf32>) {
  affine.for %j = 1 to 63 {
    affine.for %i = 1 to 63 {
      %v = affine.load %a[%j, %i] : memref<64x64xf32>
      affine.store %v, %b[%i, %j] : memref<64x64xf32>
    }
  }
  return
}
// The interchange would reverse a dependence.
func.func @illegal(%a: memref<64x64xf32>, %b: memref<64x64xf32>) {
  affine.for %j = 1 to 63 {
    affine.for %i = 1 to 63 {
      %v = affine.load %a[%i + 1, %j - 1] : memref<64x64xf32>
      affine.store %v, %a[%i, %j] : memref<64x64xf32>
    }
  }
  return
}
