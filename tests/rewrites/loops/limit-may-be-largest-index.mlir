// A caller may pass the largest index to mean "no limit". A size or a 32-bit number cannot be that.
func.func @kernel(%a: memref<16xi32>, %x: i32, %limit: index) {
  %narrow = arith.index_cast %x : i32 to index
  affine.for %i = 0 to min affine_map<()[s0] -> (s0, 11)>()[%limit] {
    affine.store %x, %a[%i] : memref<16xi32>
  }
  affine.for %j = 0 to min affine_map<()[s0] -> (s0, 11)>()[%narrow] {
    affine.store %x, %a[%j] : memref<16xi32>
  }
  return
}
// ===== steps: 4 shift=1
// refused: could not be proven legal: a new bound or guard would overflow if a symbol in a `min` is the largest index; compute that minimum above the nest, with `arith.minsi`
// ===== steps: 4 tile=4
// Tile %i by 4
// A caller may pass the largest index to mean "no limit". A size or a 32-bit number cannot be that.
func.func @kernel(%a: memref<16xi32>, %x: i32, %limit: index) {
  %narrow = arith.index_cast %x : i32 to index
  affine.for %i_tile = 0 to min affine_map<()[s0] -> (s0, 11)>()[%limit] step 4 {
    affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to min affine_map<(d0)[s0] -> (11, s0, d0 + 4)>(%i_tile)[%limit] {
      affine.store %x, %a[%i] : memref<16xi32>
    }
  }
  affine.for %j = 0 to min affine_map<()[s0] -> (s0, 11)>()[%narrow] {
    affine.store %x, %a[%j] : memref<16xi32>
  }
  return
}
// ===== steps: 7 shift=1
// Shift %j by 1
// A caller may pass the largest index to mean "no limit". A size or a 32-bit number cannot be that.
func.func @kernel(%a: memref<16xi32>, %x: i32, %limit: index) {
  %narrow = arith.index_cast %x : i32 to index
  affine.for %i = 0 to min affine_map<()[s0] -> (s0, 11)>()[%limit] {
    affine.store %x, %a[%i] : memref<16xi32>
  }
  affine.for %j_shifted = 1 to min affine_map<()[s0] -> (12, s0 + 1)>()[%narrow] {
    affine.store %x, %a[%j_shifted - 1] : memref<16xi32>
  }
  return
}
