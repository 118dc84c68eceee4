// Both loops carry a recurrence, so only wavefronts have independent work.
func.func @kernel(%a: memref<64x64xf32>) {
  affine.for %i = 1 to 64 {
    affine.for %j = 1 to 64 {
      %up = affine.load %a[%i - 1, %j] : memref<64x64xf32>
      %left = affine.load %a[%i, %j - 1] : memref<64x64xf32>
      %sum = arith.addf %up, %left : f32
      %next = arith.divf %up, %sum : f32
      affine.store %next, %a[%i, %j] : memref<64x64xf32>
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i skew=1: skews %j by %i, for the next step
// @kernel/%i tile=8,1: tiles %i and %j_skewed: the innermost loop no longer waits on one chain of results
// Both loops carry a recurrence, so only wavefronts have independent work.
func.func @kernel(%a: memref<64x64xf32>) {
  affine.for %i_tile = 1 to 64 step 8 {
    affine.for %j_skewed = affine_map<(d0) -> (d0 + 1)>(%i_tile) to min affine_map<(d0) -> (127, d0 + 71)>(%i_tile) {
      affine.for %i = max affine_map<(d0, d1) -> (d0, d1 - 63)>(%i_tile, %j_skewed) to min affine_map<(d0, d1) -> (64, d0 + 8, d1)>(%i_tile, %j_skewed) {
        %up = affine.load %a[%i - 1, %j_skewed - %i] : memref<64x64xf32>
        %left = affine.load %a[%i, %j_skewed - %i - 1] : memref<64x64xf32>
        %sum = arith.addf %up, %left : f32
        %next = arith.divf %up, %sum : f32
        affine.store %next, %a[%i, %j_skewed - %i] : memref<64x64xf32>
      }
    }
  }
  return
}
