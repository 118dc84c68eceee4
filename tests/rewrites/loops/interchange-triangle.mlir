// The bounds of a triangle are found anew, and the comments stay with their ops.
func.func @kernel(%a: memref<8x8xi32>, %n: index) {
  // The lower triangle.
  affine.for %i = 0 to %n {
    // One row.
    affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) {
      %v = affine.load %a[%i, %j] : memref<8x8xi32> // the old value
      %w = arith.muli %v, %v : i32
      affine.store %w, %a[%i, %j] : memref<8x8xi32>
    } {hot}
  }
  return
}
// ===== steps: 4 interchange
// Interchange %i and %j
// The bounds of a triangle are found anew, and the comments stay with their ops.
func.func @kernel(%a: memref<8x8xi32>, %n: index) {
  // The lower triangle.
  // One row.
  affine.for %j = 0 to %n {
    affine.for %i = affine_map<(d0) -> (d0)>(%j) to %n {
      %v = affine.load %a[%i, %j] : memref<8x8xi32> // the old value
      %w = arith.muli %v, %v : i32
      affine.store %w, %a[%i, %j] : memref<8x8xi32>
    }
  } {hot}
  return
}
// ===== steps: 4 tile=2,3
// Tile %i and %j by 2 × 3
// The bounds of a triangle are found anew, and the comments stay with their ops.
func.func @kernel(%a: memref<8x8xi32>, %n: index) {
  // The lower triangle.
  affine.for %i_tile = 0 to %n step 2 {
    affine.for %j_tile = 0 to min affine_map<(d0)[s0] -> (s0, d0 + 2)>(%i_tile)[%n] step 3 {
      affine.for %i = max affine_map<(d0, d1) -> (d0, d1)>(%i_tile, %j_tile) to min affine_map<(d0)[s0] -> (s0, d0 + 2)>(%i_tile)[%n] {
        // One row.
        affine.for %j = affine_map<(d0) -> (d0)>(%j_tile) to min affine_map<(d0, d1) -> (d0 + 3, d1 + 1)>(%j_tile, %i) {
          %v = affine.load %a[%i, %j] : memref<8x8xi32> // the old value
          %w = arith.muli %v, %v : i32
          affine.store %w, %a[%i, %j] : memref<8x8xi32>
        } {hot}
      }
    }
  }
  return
}
// ===== steps: 4 unroll-jam=2
// Unroll and jam %i by 2
// The bounds of a triangle are found anew, and the comments stay with their ops.
func.func @kernel(%a: memref<8x8xi32>, %n: index) {
  // The lower triangle.
  affine.for %i = 0 to affine_map<()[s0] -> (s0 - 1)>()[%n] step 2 {
    // One row.
    affine.for %j = 0 to affine_map<(d0) -> (d0 + 2)>(%i) {
      affine.if affine_set<(d0, d1) : (d0 - d1 >= 0)>(%i, %j) {
        %v = affine.load %a[%i, %j] : memref<8x8xi32> // the old value
        %w = arith.muli %v, %v : i32
        affine.store %w, %a[%i, %j] : memref<8x8xi32>
      }
      %v = affine.load %a[%i + 1, %j] : memref<8x8xi32>
      %w = arith.muli %v, %v : i32
      affine.store %w, %a[%i + 1, %j] : memref<8x8xi32>
    } {hot}
  }
  affine.if affine_set<()[s0] : (s0 - 1 >= 0, (s0 + 1) mod 2 == 0)>()[%n] {
    affine.for %j = 0 to %n {
      %v = affine.load %a[symbol(%n) - 1, %j] : memref<8x8xi32>
      %w = arith.muli %v, %v : i32
      affine.store %w, %a[symbol(%n) - 1, %j] : memref<8x8xi32>
    } {hot}
  }
  return
}
