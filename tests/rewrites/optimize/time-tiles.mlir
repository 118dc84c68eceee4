// set: machine.cache-l1 = 4
// set: machine.cache-l2 = 16
// set: machine.cache-l3 = 16
// The rows take several steps while they are in the cache.
func.func @kernel(%A: memref<128x64xf32>, %B: memref<128x64xf32>) {
  affine.for %t = 0 to 16 {
    affine.for %i = 1 to 127 {
      affine.for %j = 0 to 64 {
        %up = affine.load %A[%i - 1, %j] : memref<128x64xf32>
        %down = affine.load %A[%i + 1, %j] : memref<128x64xf32>
        %s = arith.subf %up, %down : f32
        affine.store %s, %B[%i, %j] : memref<128x64xf32>
      }
    }
    affine.for %i = 1 to 127 {
      affine.for %j = 0 to 64 {
        %up = affine.load %B[%i - 1, %j] : memref<128x64xf32>
        %down = affine.load %B[%i + 1, %j] : memref<128x64xf32>
        %s = arith.subf %up, %down : f32
        affine.store %s, %A[%i, %j] : memref<128x64xf32>
      }
    }
  }
  return
}
// ===== optimize: all
// @kernel/%t/%i:2 fuse=%i: at depth 2, shifted by (1, 0), making %i serial: %B is read right after being written (assumes %A and %B do not alias)
// @kernel/%t skew=2: skews %i by %t, for the next step
// @kernel/%t tile=8,4: tiles %t and %i_skewed: fewer cache lines move (assumes %A and %B do not alias)
// set: machine.cache-l1 = 4
// set: machine.cache-l2 = 16
// set: machine.cache-l3 = 16
// The rows take several steps while they are in the cache.
func.func @kernel(%A: memref<128x64xf32>, %B: memref<128x64xf32>) {
  affine.for %t_tile = 0 to 16 step 8 {
    affine.for %i_skewed_tile = affine_map<(d0) -> (d0 * 2)>(%t_tile) to affine_map<(d0) -> (d0 * 2 + 141)>(%t_tile) step 4 {
      affine.for %t = max affine_map<(d0, d1) -> (d0, d1 floordiv 2 - 63)>(%t_tile, %i_skewed_tile) to min affine_map<(d0, d1) -> (d0 + 8, d1 floordiv 2 + 2)>(%t_tile, %i_skewed_tile) {
        affine.for %i_skewed = max affine_map<(d0, d1) -> (d0, d1 * 2)>(%i_skewed_tile, %t) to min affine_map<(d0, d1) -> (d0 + 4, d1 * 2 + 127)>(%i_skewed_tile, %t) {
          affine.for %j = 0 to 64 {
            affine.if affine_set<(d0, d1) : (d1 * 2 - d0 + 125 >= 0)>(%i_skewed, %t) {
              %up = affine.load %A[%i_skewed - %t * 2, %j] : memref<128x64xf32>
              %down = affine.load %A[%i_skewed - %t * 2 + 2, %j] : memref<128x64xf32>
              %s = arith.subf %up, %down : f32
              affine.store %s, %B[%i_skewed - %t * 2 + 1, %j] : memref<128x64xf32>
            }
            affine.if affine_set<(d0, d1) : (d0 - d1 * 2 - 1 >= 0)>(%i_skewed, %t) {
              %up = affine.load %B[%i_skewed - %t * 2 - 1, %j] : memref<128x64xf32>
              %down = affine.load %B[%i_skewed - %t * 2 + 1, %j] : memref<128x64xf32>
              %s = arith.subf %up, %down : f32
              affine.store %s, %A[%i_skewed - %t * 2, %j] : memref<128x64xf32>
            }
          }
        }
      }
    }
  }
  return
}
