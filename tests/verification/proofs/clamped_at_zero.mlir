// The minimum of -0.0 and 0.0 is -0.0, which a comparison does not find.
func.func @clamp(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %y = arith.minimumf %x, %zero : f32
  return %y : f32
}
// -----
func.func @clamp(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %is_below = arith.cmpf ult, %x, %zero : f32
  %y = arith.select %is_below, %x, %zero : f32
  return %y : f32
}
// ^ different
