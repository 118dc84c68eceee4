func.func @kernel(%a: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %is_late = arith.cmpi sge, %i, %c4 : index
    scf.if %is_late {
      %d = arith.subi %i, %c4 : index
      %q = arith.divsi %d, %c2 : index
      %v = memref.load %a[%q] : memref<16xi32>
      memref.store %v, %a[%i] : memref<16xi32>
    }
  }
  return
}
// ===== steps: 7 raise
// Raise the nest of %i to affine ops
func.func @kernel(%a: memref<16xi32>) {
  affine.for %i = 0 to 8 {
    affine.if affine_set<(d0) : (d0 - 4 >= 0)>(%i) {
      %v = affine.load %a[%i floordiv 2 - 2] : memref<16xi32>
      affine.store %v, %a[%i] : memref<16xi32>
    }
  }
  return
}
