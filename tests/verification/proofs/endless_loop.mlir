// A step that is not positive does no harm only while the loop makes no trip.
func.func @f(%x: index) -> index {
  %c0 = arith.constant 0 : index
  %c9 = arith.constant 9 : index
  %n = arith.subi %c0, %x : index
  %s = affine.apply affine_map<()[x] -> (x - 6)>()[%x]
  %r = scf.while (%i = %c0) : (index) -> index {
    %go = arith.cmpi slt, %i, %n : index
    scf.condition(%go) %i : index
  } do {
  ^bb0(%j: index):
    %k = arith.addi %j, %s : index
    scf.yield %k : index
  }
  return %x : index
}
// -----
// replace: %i, %n : => %i, %c9 :
// ^ unproven
