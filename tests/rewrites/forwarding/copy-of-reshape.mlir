func.func @kernel(%a: memref<6xi32>, %flat: memref<6xi32>, %table: memref<2x3xi32>) {
  %t = memref.alloc() : memref<2x3xi32>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      %v = affine.load %a[%j * 2 + %i] : memref<6xi32>
      affine.store %v, %t[%i, %j] : memref<2x3xi32>
    }
  }
  %c = memref.collapse_shape %t [[0, 1]] : memref<2x3xi32> into memref<6xi32>
  memref.copy %c, %flat : memref<6xi32> to memref<6xi32>
  %u = memref.alloc() : memref<6xi32>
  %e = memref.expand_shape %u [[0, 1]] output_shape [2, 3] : memref<6xi32> into memref<2x3xi32>
  affine.for %i = 0 to 6 {
    %v = affine.load %a[5 - %i] : memref<6xi32>
    affine.store %v, %u[%i] : memref<6xi32>
  }
  memref.copy %e, %table : memref<2x3xi32> to memref<2x3xi32>
  memref.dealloc %u : memref<6xi32>
  return
}
// ===== fix: forward
func.func @kernel(%a: memref<6xi32>, %flat: memref<6xi32>, %table: memref<2x3xi32>) {
  %t = memref.expand_shape %flat [[0, 1]] output_shape [2, 3] : memref<6xi32> into memref<2x3xi32>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 3 {
      %v = affine.load %a[%j * 2 + %i] : memref<6xi32>
      affine.store %v, %t[%i, %j] : memref<2x3xi32>
    }
  }
  %u = memref.collapse_shape %table [[0, 1]] : memref<2x3xi32> into memref<6xi32>
  affine.for %i = 0 to 6 {
    %v = affine.load %a[5 - %i] : memref<6xi32>
    affine.store %v, %u[%i] : memref<6xi32>
  }
  return
}
