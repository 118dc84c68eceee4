// A product that a loop carries may wrap around, though each factor is small.
func.func @f(%x: index) -> index {
  %k = arith.constant 1000003 : index
  %one = arith.constant 1 : index
  %h = affine.for %i = 0 to 10 iter_args(%a = %one) -> index {
    %m = arith.muli %a, %k : index
    %s = arith.addi %m, %i : index
    affine.yield %s : index
  }
  %u = arith.muli %h, %k : index
  %d = arith.divsi %u, %k : index
  return %d : index
}
// -----
// replace: return %d => return %h
// ^ different
