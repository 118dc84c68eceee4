// What -expand-strided-metadata makes of an expand_shape that adds an axis of size 1.
!whole = memref<3x3xf32, strided<[?, ?], offset: ?>>
func.func @copy(%A: !whole, %B: memref<3x3xf32>) {
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      %x = affine.load %A[%i, %j] : !whole
      affine.store %x, %B[%i, %j] : memref<3x3xf32>
    }
  }
  return
}
// -----
!whole = memref<3x3xf32, strided<[?, ?], offset: ?>>
!wide = memref<3x1x3xf32, strided<[?, ?, ?], offset: ?>>
func.func @copy(%A: !whole, %B: memref<3x3xf32>) {
  %c0 = arith.constant 0 : index
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %A
      : !whole -> memref<f32>, index, index, index, index, index
  %wide = memref.reinterpret_cast %base to offset: [%offset], sizes: [3, 1, 3],
      strides: [%strides#0, %c0, %strides#1] : memref<f32> to !wide
  affine.for %i = 0 to 3 {
    affine.for %j = 0 to 3 {
      %x = affine.load %wide[%i, 0, %j] : !wide
      affine.store %x, %B[%i, %j] : memref<3x3xf32>
    }
  }
  return
}
// ^ equivalent
// -----
// replace: [%strides#0, %c0, %strides#1] => [%strides#1, %c0, %strides#0]
// ^ different
// -----
// replace: [%strides#0, %c0, %strides#1] => [%strides#1, %c0, %strides#1]
// ^ different
// -----
// This is right only where the offset is 0.
// replace: offset: [%offset] => offset: [%c0]
// ^ unproven
