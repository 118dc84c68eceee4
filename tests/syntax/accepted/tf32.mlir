// Right: no error: tf32 is 19 bits wide.
func.func @f(%a: tf32) -> f32 {
 %0 = arith.extf %a : tf32 to f32
 return %0 : f32
}
