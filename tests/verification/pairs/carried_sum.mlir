func.func @sum(%n: index, %in: memref<?xf32>) -> f32 {
  %zero = arith.constant 0.0 : f32
  %cell = memref.alloca() : memref<f32>
  affine.store %zero, %cell[] : memref<f32>
  affine.for %i = 0 to %n {
    %x = affine.load %in[%i] : memref<?xf32>
    %old = affine.load %cell[] : memref<f32>
    %new = arith.addf %old, %x : f32
    affine.store %new, %cell[] : memref<f32>
  }
  %total = affine.load %cell[] : memref<f32>
  return %total : f32
}
// -----
func.func @sum(%n: index, %in: memref<?xf32>) -> f32 {
  %zero = arith.constant 0.000000e+00 : f32
  %total = affine.for %i = 0 to %n iter_args(%old = %zero) -> f32 {
    %x = affine.load %in[%i] : memref<?xf32>
    %new = arith.addf %x, %old : f32
    affine.yield %new : f32
  }
  return %total : f32
}
// ^ equivalent: proven for all inputs, assuming that the first version stays in bounds (it does when dim(%in, 0) >= %n)
// -----
// replace: addf %x, %old => addf %x, %zero
// ^ different: with %n = 5, the result is 0.158094, not -0.153476
//   now, arith.addf at line 5 for %i = 4 takes the result of arith.constant at line 2
//   before, %cell[] at line 7 for %i = 4 reads the value stored at line 9 for %i = 3
// -----
// replace: 0.000000e+00 => -0.0
// ^ different: with %n = 0, the result is -0, not 0
//   now, %old at line 3 reads the value handed on at line 3
//   before, %cell[] at line 11 reads the value stored at line 4
