// The variables of one affine.parallel stay in one op where they can.
func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.parallel (%i, %j) = (0, 0) to (symbol(%n), 8) {
    affine.store %x, %a[%j, %i] : memref<8x8xi32>
  }
  return
}
// ===== steps: 3 interchange
// Interchange %i and %j
// The variables of one affine.parallel stay in one op where they can.
func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.parallel (%j, %i) = (0, 0) to (8, symbol(%n)) {
    affine.store %x, %a[%j, %i] : memref<8x8xi32>
  }
  return
}
// ===== steps: 3 tile=2,4
// Tile %i and %j by 2 × 4
// The variables of one affine.parallel stay in one op where they can.
func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.parallel (%i_tile, %j_tile) = (0, 0) to (symbol(%n), 8) step (2, 4) {
    affine.parallel (%i, %j) = (%i_tile, %j_tile) to (min(symbol(%n), %i_tile + 2), %j_tile + 4) {
      affine.store %x, %a[%j, %i] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 3 skew=1
// Skew %j by 1 × %i
// The variables of one affine.parallel stay in one op where they can.
func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
    affine.parallel (%j_skewed) = (%i) to (%i + 8) {
      affine.store %x, %a[%j_skewed - %i, %i] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 3 parallelize
// refused: the %i loop is parallel already
