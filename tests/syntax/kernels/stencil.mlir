#next = affine_map<(d0) -> (d0 + 1)>
#tile_end = affine_map<(d0)[s0] -> (d0 + 8, s0)>
#inside = affine_set<(d0, d1)[s0] : (d0 - 1 >= 0, s0 - d1 - 2 >= 0)>
!grid = memref<?x32xf32>

func.func @blur(%in: !grid, %out: !grid, %rows: index) {
  %third = arith.constant 0.333 : f32
  affine.for %t = 0 to %rows step 8 {
    affine.for %i = #next(%t) to min #tile_end(%t)[%rows] {
      affine.for %j = 1 to 31 {
        affine.if #inside(%i, %j)[%rows] {
          %left = affine.load %in[%i, %j - 1] : !grid
          %right = affine.load %in[symbol(%rows) - %i, %j + 1] : !grid
          %sum = arith.addf %left, %right fastmath<fast> : f32
          %mean = arith.mulf %sum, %third : f32
          affine.store %mean, %out[%i, %j] : !grid
        } else {
          affine.store %third, %out[%i floordiv 2, %j mod 4] : !grid
        }
      }
    } {unroll = 2 : i64, tags = ["outer", unit]}
  }
  return
}
