func.func @kernel(%d: memref<8xf32>, %inv: memref<8xf32>, %out: memref<8xf32>) {
  %one = arith.constant 1.0 : f32
  affine.for %j = 0 to 8 {
    %x = affine.load %d[%j] : memref<8xf32>
    %small = arith.cmpf olt, %x, %one : f32
    scf.if %small {
      affine.store %one, %inv[%j] : memref<8xf32>
    } else {
      %r = arith.divf %one, %x : f32
      affine.store %r, %inv[%j] : memref<8xf32>
    }
    %v = affine.load %inv[%j] : memref<8xf32>
    %sq = arith.mulf %v, %v : f32
    affine.store %sq, %out[%j] : memref<8xf32>
  }
  return
}
