func.func @kernel(%a: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %d = arith.subi %i, %c4 : index
    %q = arith.divsi %d, %c2 : index
    %at = arith.addi %q, %c4 : index
    %v = memref.load %a[%at] : memref<16xi32>
    memref.store %v, %a[%i] : memref<16xi32>
  }
  return
}
// ===== steps: 7 raise
// Raise the nest of %i to affine ops, except the memref.load at line 11 (its subscript `%at` depends on `%q`, which is the `arith.divsi` of `%d`, which may be negative)
func.func @kernel(%a: memref<16xi32>) {
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  affine.for %i = 0 to 8 {
    %d = arith.subi %i, %c4 : index
    %q = arith.divsi %d, %c2 : index
    %at = arith.addi %q, %c4 : index
    %v = memref.load %a[%at] : memref<16xi32>
    affine.store %v, %a[%i] : memref<16xi32>
  }
  return
}
