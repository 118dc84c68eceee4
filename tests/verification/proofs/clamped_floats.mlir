// What -arith-expand makes of a maximum with a constant.
func.func @relu(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %y = arith.maximumf %x, %zero : f32
  return %y : f32
}
// -----
func.func @relu(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %is_above = arith.cmpf ugt, %x, %zero : f32
  %larger = arith.select %is_above, %x, %zero : f32
  %is_nan = arith.cmpf uno, %zero, %zero : f32
  %y = arith.select %is_nan, %zero, %larger : f32
  return %y : f32
}
// ^ equivalent
// -----
// replace: ugt => ogt
// ^ unproven
// -----
// replace: ugt => uge
// ^ different
// -----
// replace: uno => ord
// ^ different
