// set: machine.threads = 2
// No loop is parallel, but the tiles on a diagonal are.
func.func @kernel(%G: memref<769x769xf64>) {
  affine.for %i = 1 to 769 {
    affine.for %j = 1 to 769 {
      %up = affine.load %G[%i - 1, %j] : memref<769x769xf64>
      %left = affine.load %G[%i, %j - 1] : memref<769x769xf64>
      %s = math.atan2 %up, %left : f64
      affine.store %s, %G[%i, %j] : memref<769x769xf64>
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i unroll-jam=4: runs 4 iterations of %i side by side: values stay in registers between their uses
// @kernel forward: removes redundant loads, dead stores and unused buffers
// @kernel/%i tile=32,128: tiles %i and %j, for the next step
// @kernel/%i_tile skew=1: skews %j_tile by %i_tile, for the next step
// @kernel/%i_tile interchange: puts the loops in the order (%j_tile_skewed, %i_tile), for the next step
// @kernel/%j_tile_skewed/%i_tile parallelize: shares %i_tile among the threads: the tiles on one diagonal need nothing of each other
// set: machine.threads = 2
// No loop is parallel, but the tiles on a diagonal are.
func.func @kernel(%G: memref<769x769xf64>) {
  affine.for %j_tile_skewed = 2 to 1410 step 128 {
    affine.parallel (%i_tile) = (max(1, %j_tile_skewed - 641)) to (min(769, %j_tile_skewed)) step (128) {
      affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to affine_map<(d0) -> (d0 + 128)>(%i_tile) step 4 {
        affine.for %j = affine_map<(d0, d1) -> (d0 - d1)>(%j_tile_skewed, %i_tile) to affine_map<(d0, d1) -> (d0 - d1 + 128)>(%j_tile_skewed, %i_tile) {
          %up = affine.load %G[%i - 1, %j] : memref<769x769xf64>
          %left = affine.load %G[%i, %j - 1] : memref<769x769xf64>
          %s = math.atan2 %up, %left : f64
          affine.store %s, %G[%i, %j] : memref<769x769xf64>
          %left_1 = affine.load %G[%i + 1, %j - 1] : memref<769x769xf64>
          %s_1 = math.atan2 %s, %left_1 : f64
          affine.store %s_1, %G[%i + 1, %j] : memref<769x769xf64>
          %left_2 = affine.load %G[%i + 2, %j - 1] : memref<769x769xf64>
          %s_2 = math.atan2 %s_1, %left_2 : f64
          affine.store %s_2, %G[%i + 2, %j] : memref<769x769xf64>
          %left_3 = affine.load %G[%i + 3, %j - 1] : memref<769x769xf64>
          %s_3 = math.atan2 %s_2, %left_3 : f64
          affine.store %s_3, %G[%i + 3, %j] : memref<769x769xf64>
        }
      }
    }
  }
  return
}
