// A guard between two loops becomes part of their bounds.
func.func @kernel(%a: memref<8x8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%i) {
      affine.for %j = 0 to 8 {
        affine.store %x, %a[%j, %i] : memref<8x8xi32>
      }
    }
  }
  return
}
// ===== steps: 3 interchange
// Interchange %i and %j
// A guard between two loops becomes part of their bounds.
func.func @kernel(%a: memref<8x8xi32>, %x: i32) {
  affine.for %j = 0 to 8 {
    affine.for %i = 0 to 8 step 2 {
      affine.store %x, %a[%j, %i] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 3 tile=4,4
// Tile %i and %j by 4 × 4
// A guard between two loops becomes part of their bounds.
func.func @kernel(%a: memref<8x8xi32>, %x: i32) {
  affine.for %i_tile = 0 to 8 step 4 {
    affine.for %j_tile = 0 to 8 step 4 {
      affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to affine_map<(d0) -> (d0 + 4)>(%i_tile) step 2 {
        affine.for %j = affine_map<(d0) -> (d0)>(%j_tile) to affine_map<(d0) -> (d0 + 4)>(%j_tile) {
          affine.store %x, %a[%j, %i] : memref<8x8xi32>
        }
      }
    }
  }
  return
}
