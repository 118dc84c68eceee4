// A broken promise of `disjoint` gives poison, which does no harm where it is not used.
func.func @f(%i: index, %j: index) -> index {
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %l = affine.linearize_index disjoint [%i, %j] by (4) : index
  %c = arith.cmpi ult, %j, %c4 : index
  %r = arith.select %c, %l, %c0 : index
  return %r : index
}
// -----
// replace: return %r => return %l
// ^ different
