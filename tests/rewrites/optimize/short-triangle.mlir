// Only 6 rows do anything, however many the bound allows, so there are no blocks to jam.
func.func @triangle(%A: memref<16x16xf32>, %n: index) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to %n {
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to 6 {
      %total = affine.for %k = 0 to 16 iter_args(%sum = %zero) -> f32 {
        %x = affine.load %A[%k, %j] : memref<16x16xf32>
        %next = arith.addf %sum, %x : f32
        affine.yield %next : f32
      }
      affine.store %total, %A[%i, %j] : memref<16x16xf32>
    }
  }
  return
}
// ===== optimize: all
// unchanged
