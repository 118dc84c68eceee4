// An unsigned counter that steps over 0 wraps around at small sizes.
func.func @f(%A: memref<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %n = memref.dim %A, %c0 : memref<?xf32>
  %r = scf.while (%i = %n) : (index) -> index {
    %c = arith.cmpi sgt, %i, %c0 : index
    scf.condition(%c) %i : index
  } do {
  ^bb0(%j: index):
    %k = arith.subi %j, %c2 : index
    %p = affine.apply affine_map<(d0) -> (d0 - 1)>(%j)
    %z = arith.constant 0.0 : f32
    memref.store %z, %A[%p] : memref<?xf32>
    scf.yield %k : index
  }
  return %c0 : index
}
// -----
// replace: sgt => ugt
// ^ different
