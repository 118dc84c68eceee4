// A loop that starts past its end makes no trip, whatever its step is.
func.func @f(%n: index, %s: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.while (%i = %c0) : (index) -> index {
    %go = arith.cmpi slt, %i, %n : index
    scf.condition(%go) %i : index
  } do {
  ^bb0(%j: index):
    %k = arith.addi %j, %s : index
    scf.yield %k : index
  }
  %q = affine.apply affine_map<()[n, s] -> (n ceildiv s)>()[%n, %s]
  %p = arith.maxsi %q, %c0 : index
  %e = arith.muli %p, %s : index
  return %r : index
}
// -----
// replace: return %r => return %e
// ^ unproven
