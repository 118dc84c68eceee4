// What -expand-strided-metadata makes of a view of an argument with unknown strides.
!whole = memref<?x?xf32, strided<[?, ?], offset: ?>>
!part = memref<2x3xf32, strided<[?, ?], offset: ?>>
func.func @fill(%A: !whole, %row: index, %x: f32) {
  %part = memref.subview %A[%row, 1] [2, 3] [1, 2] : !whole to !part
  linalg.fill ins(%x : f32) outs(%part : !part)
  return
}
// -----
!whole = memref<?x?xf32, strided<[?, ?], offset: ?>>
!part = memref<2x3xf32, strided<[?, ?], offset: ?>>
func.func @fill(%A: !whole, %row: index, %x: f32) {
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %A
      : !whole -> memref<f32>, index, index, index, index, index
  %start = affine.apply affine_map<()[o, r, a, b] -> (o + r * a + b)>()[%offset, %row, %strides#0, %strides#1]
  %step = affine.apply affine_map<()[b] -> (b * 2)>()[%strides#1]
  %part = memref.reinterpret_cast %base to offset: [%start], sizes: [2, 3], strides: [%strides#0, %step]
      : memref<f32> to !part
  linalg.fill ins(%x : f32) outs(%part : !part)
  return
}
// ^ equivalent
// -----
// replace: (b * 2) => (b)
// ^ different
// -----
// replace: r * a + b) => r * b + a)
// ^ different
// -----
// This is right only where the last stride is 1.
// replace: r * a + b) => r * a + 1)
// ^ unproven
// -----
// This is right only where the offset is 0.
// replace: (o + r * a + b) => (r * a + b)
// ^ unproven
