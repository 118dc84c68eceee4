// Poison does not cancel out, so only the first version may be folded.
func.func @f(%x: i32, %y: i32) -> (i32, i32) {
  %sum = arith.addi %x, %y overflow<nsw> : i32
  %zero = arith.subi %sum, %sum : i32
  %is_less = arith.cmpi slt, %sum, %x : i32
  %same = arith.select %is_less, %x, %x : i32
  return %zero, %same : i32, i32
}
// -----
func.func @f(%x: i32, %y: i32) -> (i32, i32) {
  %zero = arith.constant 0 : i32
  %poison = ub.poison : i32
  %flag = ub.poison : i1
  %same = arith.select %flag, %x, %x : i32
  %nothing = arith.subi %poison, %poison : i32
  return %zero, %x : i32, i32
}
// ^ equivalent
// -----
// replace: return %zero => return %nothing
// ^ unproven
// -----
// replace: return %zero, %x => return %zero, %same
// ^ unproven
