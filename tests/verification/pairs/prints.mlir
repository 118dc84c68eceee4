func.func @main() {
  affine.for %i = 0 to 3 {
    %square = arith.muli %i, %i : index
    vector.print %square : index
  }
  return
}
// -----
// replace: muli => addi
// ^ different: vector.print at line 4 for %i = 1 is passed 2, not 1
//   line 3 is now: %square = arith.addi %i, %i : index
//   line 3 was: %square = arith.muli %i, %i : index
// -----
// replace: to 3 => to 2
// ^ different: outside call number 3 is never made
//   line 2 is now: affine.for %i = 0 to 2
//   line 2 was: affine.for %i = 0 to 3
//   before, it is to vector.print at line 4 for %i = 2
