// No tile is partial, so the second bound never decides.
func.func @kernel(%a: memref<8xi32>, %x: i32) {
  affine.for %t = 0 to 8 step 2 {
    affine.for %i = affine_map<(d0) -> (d0)>(%t) to min affine_map<(d0) -> (d0 + 2, 8)>(%t) {
      affine.store %x, %a[%i] : memref<8xi32>
    }
  }
  affine.for %t = 0 to 7 step 2 {
    affine.for %i = affine_map<(d0) -> (d0)>(%t) to min affine_map<(d0) -> (d0 + 2, 7)>(%t) {
      affine.store %x, %a[%i] : memref<8xi32>
    }
  }
  affine.for %i = 0 to 20000 {
    affine.store %x, %a[0] : memref<8xi32>
  }
  return
}
// ===== steps: 4 unroll=full
// Unroll %i fully
// No tile is partial, so the second bound never decides.
func.func @kernel(%a: memref<8xi32>, %x: i32) {
  affine.for %t = 0 to 8 step 2 {
    affine.store %x, %a[%t] : memref<8xi32>
    affine.store %x, %a[%t + 1] : memref<8xi32>
  }
  affine.for %t = 0 to 7 step 2 {
    affine.for %i = affine_map<(d0) -> (d0)>(%t) to min affine_map<(d0) -> (d0 + 2, 7)>(%t) {
      affine.store %x, %a[%i] : memref<8xi32>
    }
  }
  affine.for %i = 0 to 20000 {
    affine.store %x, %a[0] : memref<8xi32>
  }
  return
}
// ===== steps: 9 unroll=full
// refused: the number of iterations of the %i loop is not a constant
// ===== steps: 13 unroll=full
// refused: 20,000 copies of the body of the %i loop are 20,000 ops, past the limit of 10,000
