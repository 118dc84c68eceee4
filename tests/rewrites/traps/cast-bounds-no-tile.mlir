// A tile's bounds are written in %n, which is a symbol, and never in the cast that is none.
func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.for %t = 0 to 2 {
    %k = arith.index_cast %x : i32 to index
    affine.for %i = 0 to %n {
      memref.store %x, %a[%k, %i] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 3 tile=2,2
// Tile %t and %i by 2 × 2
// A tile's bounds are written in %n, which is a symbol, and never in the cast that is none.
func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.for %i_tile = 0 to %n step 2 {
    affine.for %t = 0 to 2 {
      %k = arith.index_cast %x : i32 to index
      affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to min affine_map<(d0)[s0] -> (s0, d0 + 2)>(%i_tile)[%n] {
        memref.store %x, %a[%k, %i] : memref<8x8xi32>
      }
    }
  }
  return
}
// ===== steps: 3 interchange
// Interchange %t and %i
// A tile's bounds are written in %n, which is a symbol, and never in the cast that is none.
func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %t = 0 to 2 {
      %k = arith.index_cast %x : i32 to index
      memref.store %x, %a[%k, %i] : memref<8x8xi32>
    }
  }
  return
}
