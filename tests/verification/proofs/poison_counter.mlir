// A counter that breaks the promise of its flags is poison, though it has a formula.
func.func @f(%A: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %c7 = arith.constant 7 : index
  %m = arith.constant -1 : index
  %z = arith.constant 0 : i32
  %r = scf.while (%i = %c7) : (index) -> index {
    %go = arith.cmpi sge, %i, %c0 : index
    scf.condition(%go) %i : index
  } do {
  ^bb0(%j: index):
    memref.store %z, %A[%j] : memref<8xi32>
    %k = arith.addi %j, %m : index
    scf.yield %k : index
  }
  return
}
// -----
// replace: %j, %m : => %j, %m overflow<nuw> :
// ^ unproven
// -----
// replace: %j, %m : => %j, %m overflow<nsw> :
// ^ equivalent
