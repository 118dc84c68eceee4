// The new bounds imply the condition, which is written again to keep its attribute.
func.func @kernel(%A: memref<8x8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.if affine_set<(d0)[] : (d0 mod 2 == 0)>(%i) {
      affine.for %j = 0 to 8 {
        affine.store %x, %A[%i, %j] : memref<8x8xf32>
      }
    } {my.tag = "even"}
  }
  return
}
// ===== steps: 3 interchange
// Interchange %i and %j
// The new bounds imply the condition, which is written again to keep its attribute.
func.func @kernel(%A: memref<8x8xf32>, %x: f32) {
  affine.for %j = 0 to 8 {
    affine.for %i = 0 to 8 step 2 {
      affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%i) {
        affine.store %x, %A[%i, %j] : memref<8x8xf32>
      } {my.tag = "even"}
    }
  }
  return
}
// ===== steps: 3 tile=4,4
// Tile %i and %j by 4 × 4
// The new bounds imply the condition, which is written again to keep its attribute.
func.func @kernel(%A: memref<8x8xf32>, %x: f32) {
  affine.for %i_tile = 0 to 8 step 4 {
    affine.for %j_tile = 0 to 8 step 4 {
      affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to affine_map<(d0) -> (d0 + 4)>(%i_tile) step 2 {
        affine.if affine_set<(d0) : (d0 mod 2 == 0)>(%i) {
          affine.for %j = affine_map<(d0) -> (d0)>(%j_tile) to affine_map<(d0) -> (d0 + 4)>(%j_tile) {
            affine.store %x, %A[%i, %j] : memref<8x8xf32>
          }
        } {my.tag = "even"}
      }
    }
  }
  return
}
