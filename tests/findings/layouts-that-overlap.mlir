func.func @f(%rows: memref<4x4xi32, strided<[0, 1]>>, %x: i32, %y: i32) {
// ^ normalization-blocked: %rows cannot be normalized: its layout is not one-to-one: [0, 0] and [1, 0] both go to [0]
  affine.store %x, %rows[0, 1] : memref<4x4xi32, strided<[0, 1]>>
  %kept = affine.load %rows[1, 1] : memref<4x4xi32, strided<[0, 1]>>
  affine.store %y, %rows[2, 1] : memref<4x4xi32, strided<[0, 1]>>
  %also_kept = affine.load %rows[0, 1] : memref<4x4xi32, strided<[0, 1]>>
  return
}
