// What -lower-affine makes of divisions by a symbol.
func.func @divide(%a: index, %b: index) -> (index, index, index) {
  %rest = affine.apply affine_map<()[a, b] -> (a mod b)>()[%a, %b]
  %floor = affine.apply affine_map<()[a, b] -> (a floordiv b)>()[%a, %b]
  %ceiling = affine.apply affine_map<()[a, b] -> (a ceildiv b)>()[%a, %b]
  return %rest, %floor, %ceiling : index, index, index
}
// -----
func.func @divide(%a: index, %b: index) -> (index, index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %minus1 = arith.constant -1 : index
  %r = arith.remsi %a, %b : index
  %is_below = arith.cmpi slt, %r, %c0 : index
  %raised = arith.addi %r, %b : index
  %rest = arith.select %is_below, %raised, %r : index
  %is_negative = arith.cmpi slt, %a, %c0 : index
  %flipped = arith.subi %minus1, %a : index
  %d = arith.select %is_negative, %flipped, %a : index
  %q = arith.divsi %d, %b : index
  %back = arith.subi %minus1, %q : index
  %floor = arith.select %is_negative, %back, %q : index
  %is_small = arith.cmpi sle, %a, %c0 : index
  %negated = arith.subi %c0, %a : index
  %lowered = arith.subi %a, %c1 : index
  %e = arith.select %is_small, %negated, %lowered : index
  %p = arith.divsi %e, %b : index
  %down = arith.subi %c0, %p : index
  %up = arith.addi %p, %c1 : index
  %ceiling = arith.select %is_small, %down, %up : index
  return %rest, %floor, %ceiling : index, index, index
}
// ^ equivalent
// -----
// replace: return %rest, => return %r,
// ^ different
// -----
// replace: slt, %r, %c0 => sle, %r, %c0
// ^ different
// -----
// replace: arith.subi %minus1, %q => arith.subi %c0, %q
// ^ different
// -----
// replace: arith.addi %p, %c1 => arith.addi %p, %c0
// ^ different
