func.func @f(%a: f32, %b: f32, %c: f32) -> f32 {
  %six = arith.constant 6.0 : f32
  %ab = arith.addf %a, %b : f32
  %abc = arith.addf %ab, %c : f32
  %result = arith.mulf %abc, %six : f32
  return %result : f32
}
// -----
// replace: %a, %b : => %b, %a :
// ^ equivalent: proven for all inputs
// -----
// replace: %a, %b : => %c, %b :
// replace: %ab, %c => %ab, %a
// ^ different: the result is 13.2853546, not 13.2853565
//   line 3 is now: %ab = arith.addf %c, %b : f32
//   line 3 was: %ab = arith.addf %a, %b : f32
// -----
// replace: %six = arith.constant 6.0 : f32 => %three = arith.constant 3.0 : f32 %six = arith.addf %three, %three : f32
// ^ equivalent: proven for all inputs
// -----
// replace: %ab => %first
// ^ equivalent: the same ops, apart from names and spacing
