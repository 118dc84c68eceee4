// A quotient is divided again, which is no expansion of an affine division.
func.func @f(%x: f32, %out: memref<2xi32>) {
  %c2 = arith.constant 2 : i32
  %c14 = arith.constant 14 : i32
  %bits = arith.bitcast %x : f32 to i32
  %high = arith.shrui %bits, %c14 : i32
  %higher = arith.shrui %high, %c2 : i32
  affine.store %high, %out[0] : memref<2xi32>
  affine.store %higher, %out[1] : memref<2xi32>
  return
}
// -----
// replace: arith.shrui %high => arith.shrsi %high
// ^ equivalent
// -----
// replace: arith.shrui %bits => arith.shrsi %bits
// ^ different
