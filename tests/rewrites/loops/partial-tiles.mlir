// The last tile is shorter.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) {
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : memref<8xi32>
  }
  return
}
// ===== steps: 3 tile=2, 3 peel
// Tile %i by 2
// Peel %i_tile
// The last tile is shorter.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) {
  affine.for %i_tile = 0 to affine_map<()[s0] -> (s0 - 1)>()[%n] step 2 {
    affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to affine_map<(d0) -> (d0 + 2)>(%i_tile) {
      affine.store %x, %a[%i] : memref<8xi32>
    }
  }
  affine.if affine_set<()[s0] : (s0 - 1 >= 0, (s0 + 1) mod 2 == 0)>()[%n] {
    affine.store %x, %a[symbol(%n) - 1] : memref<8xi32>
  }
  return
}
// ===== steps: 3 tile=4, 4 unroll=2
// Tile %i by 4
// Unroll %i by 2
// The last tile is shorter.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) {
  affine.for %i_tile = 0 to %n step 4 {
    affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to min affine_map<(d0)[s0] -> (d0 + 3, s0 - 1)>(%i_tile)[%n] step 2 {
      affine.store %x, %a[%i] : memref<8xi32>
      affine.store %x, %a[%i + 1] : memref<8xi32>
    }
    affine.if affine_set<(d0)[s0] : (d0 - s0 + 3 >= 0, (s0 + 1) mod 2 == 0)>(%i_tile)[%n] {
      affine.store %x, %a[symbol(%n) - 1] : memref<8xi32>
    }
  }
  return
}
