// The lower bound still names %k, so %k stays.
func.func @kernel(%A: memref<8x8xi32>, %B: memref<8x8xi32>, %z: i32) {
  affine.for %i = 0 to 8 {
    %k = affine.apply affine_map<(d0) -> (d0 * 2)>(%i)
    affine.store %z, %B[%i, 7] : memref<8x8xi32>
    affine.for %j = affine_map<(d0) -> (0)>(%k) to affine_map<(d0) -> (d0)>(%i) {
      affine.store %z, %B[%i, %j] : memref<8x8xi32>
    }
  }
  affine.for %i = 0 to 8 {
    %a = affine.load %B[7 - %i, 7] : memref<8x8xi32>
    affine.store %a, %A[%i, 0] : memref<8x8xi32>
  }
  return
}
// ===== fix: fuse
// The lower bound still names %k, so %k stays.
func.func @kernel(%A: memref<8x8xi32>, %B: memref<8x8xi32>, %z: i32) {
  affine.for %i = 0 to 8 {
    %k = affine.apply affine_map<(d0) -> (14 - d0 * 2)>(%i)
    affine.store %z, %B[7 - %i, 7] : memref<8x8xi32>
    affine.for %j = affine_map<(d0) -> (0)>(%k) to affine_map<(d0) -> (7 - d0)>(%i) {
      affine.store %z, %B[7 - %i, %j] : memref<8x8xi32>
    }
    %a = affine.load %B[7 - %i, 7] : memref<8x8xi32>
    affine.store %a, %A[%i, 0] : memref<8x8xi32>
  }
  return
}
