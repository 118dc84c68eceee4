// The second version may divide an index by zero only where the first does.
func.func @divide(%out: memref<?xindex>, %n: index, %a: index, %b: index) {
  affine.for %i = 0 to %n {
    %q = arith.divsi %a, %b : index
    affine.store %q, %out[%i] : memref<?xindex>
  }
  return
}
// -----
func.func @divide(%out: memref<?xindex>, %n: index, %a: index, %b: index) {
  affine.if affine_set<()[n] : (n - 1 >= 0)>()[%n] {
    %q = arith.divsi %a, %b : index
    affine.for %i = 0 to %n {
      affine.store %q, %out[%i] : memref<?xindex>
    }
  }
  return
}
// ^ equivalent
// -----
// replace: (n - 1 >= 0) => (n >= 0)
// ^ different
// -----
// replace: arith.divsi => arith.floordivsi
// ^ different
