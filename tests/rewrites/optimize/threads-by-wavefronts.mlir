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
// set: machine.threads = 2
// No loop is parallel, but the tiles on a diagonal are.
func.func @kernel(%G: memref<769x769xf64>) {
  affine.for %i = 1 to 769 step 4 {
    affine.for %j = 1 to 769 {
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
  return
}
