func.func @fill(%out: memref<16xindex, affine_map<(d) -> (d floordiv 4, d mod 4)>>) {
  affine.for %i = 0 to 16 {
    affine.store %i, %out[%i] : memref<16xindex, affine_map<(d) -> (d floordiv 4, d mod 4)>>
  }
  return
}
// -----
func.func @fill(%out: memref<4x4xindex>) {
  affine.for %i = 0 to 16 {
    affine.store %i, %out[%i floordiv 4, %i mod 4] : memref<4x4xindex>
  }
  return
}
// ^ equivalent: proven for all inputs
//   its signature has changed: argument 1 is `memref<4x4xindex>`; before, `memref<16xindex, affine_map<(d) -> (d floordiv 4, d mod 4)>>`
// -----
// replace: %i floordiv 4, %i mod 4 => %i mod 4, %i floordiv 4
// ^ different: %out[0, 1] ends as 4, not 1
//   line 3 is now: affine.store %i, %out[%i mod 4, %i floordiv 4] : memref<4x4xindex>
//   line 3 was: affine.store %i, %out[%i] : memref<16xindex, affine_map<(d) -> (d floor…
