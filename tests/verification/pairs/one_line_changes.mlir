#window = affine_map<(i, k) -> (2 * i + k)>
func.func @pool(%in: memref<16xf32>, %out: memref<8xf32>) {
  %zero = arith.constant 0.0 : f32
  %relu = memref.alloca() : memref<16xf32>
  affine.for %i = 0 to 16 {
    %x = affine.load %in[%i] : memref<16xf32>
    %y = arith.maximumf %x, %zero : f32
    affine.store %y, %relu[%i] : memref<16xf32>
  }
  affine.for %i = 0 to 8 {
    affine.store %zero, %out[%i] : memref<8xf32>
    affine.for %k = 0 to 2 {
      %at = affine.apply #window(%i, %k)
      %x = affine.load %relu[%at] : memref<16xf32>
      %old = affine.load %out[%i] : memref<8xf32>
      %new = arith.addf %old, %x : f32
      affine.store %new, %out[%i] : memref<8xf32>
    }
  }
  return
}
// -----
// replace: maximumf => minimumf
// ^ different: %out[0] ends as 0, not 0.428494
//   line 7 is now: %y = arith.minimumf %x, %zero : f32
//   line 7 was: %y = arith.maximumf %x, %zero : f32
// -----
// replace: %k = 0 to 2 => %k = 0 to 1
// ^ different: %out[0] ends as 0.250172, not 0.428494
//   line 12 is now: affine.for %k = 0 to 1
//   line 12 was: affine.for %k = 0 to 2
// -----
// Of two changes, the one that does no harm is not named.
// replace: %k = 0 to 2 => %k = 0 to 1
// replace: maximumf %x, %zero => maximumf %zero, %x
// ^ different: %out[0] ends as 0.250172, not 0.428494
//   line 12 is now: affine.for %k = 0 to 1
//   line 12 was: affine.for %k = 0 to 2
// -----
// replace: 2 * i + k => i + k
// ^ different: %out[1] ends as 0.46474, not 0.778858
//   line 1, which line 13 uses, is now: #window = affine_map<(i, k) -> (i + k)>
//   it was: #window = affine_map<(i, k) -> (2 * i + k)>
