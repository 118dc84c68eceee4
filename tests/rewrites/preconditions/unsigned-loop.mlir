// Unsigned, the loop never runs, so it overwrites nothing.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<1xi32>, %x: i32, %y: i32) {
  %lb = arith.constant -1 : index
  %ub = arith.constant 1 : index
  %c1 = arith.constant 1 : index
  affine.store %y, %A[0] : memref<1xi32>
  scf.for %i = %lb to %ub step %c1 {
    affine.store %x, %A[0] : memref<1xi32>
  } {unsignedCmp}
  return
}
// ===== fix: forward
// unchanged
