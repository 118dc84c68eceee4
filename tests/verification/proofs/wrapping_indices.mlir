// An index is taken not to overflow, unless it does so at small sizes, as a hash does.
func.func @hash(%n: index, %A: memref<?xi1>) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %k = arith.constant 2654435761 : index
  affine.for %i = 0 to %n {
    %a = arith.muli %i, %k : index
    %b = arith.divsi %a, %c3 : index
    %c = arith.muli %b, %k : index
    %r = arith.cmpi sge, %c, %c0 : index
    affine.store %r, %A[%i] : memref<?xi1>
  }
  return
}
// -----
// replace: arith.muli %b, %k => arith.muli %k, %b
// ^ equivalent
// -----
// replace: sge, %c, %c0 => sge, %c0, %c0
// ^ unproven
