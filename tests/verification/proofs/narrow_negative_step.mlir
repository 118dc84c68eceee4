// With a negative step, a narrow counter wraps around after a few trips.
func.func @f(%b: i4) -> i32 {
  %s = arith.extsi %b : i4 to i8
  %c0 = arith.constant 0 : i8
  %n = arith.constant 10 : i8
  %z = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %r:2 = scf.while (%i = %c0, %a = %z) : (i8, i32) -> (i8, i32) {
    %c = arith.cmpi slt, %i, %n : i8
    scf.condition(%c) %i, %a : i8, i32
  } do {
  ^bb0(%j: i8, %x: i32):
    %k = arith.addi %j, %s : i8
    %y = arith.addi %x, %one : i32
    scf.yield %k, %y : i8, i32
  }
  return %r#1 : i32
}
// -----
// replace: i8 => i16
// ^ different
