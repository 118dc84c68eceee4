func.func @kernel(%a: memref<16xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %half = arith.divsi %i, %c2 : index
    %rest = arith.remui %i, %c3 : index
    %shifted = arith.shrui %i, %c2 : index
    %doubled = arith.shli %shifted, %c1 : index
    %low = arith.andi %i, %c3 : index
    %from = arith.addi %half, %rest : index
    %to = arith.addi %doubled, %low : index
    %v = memref.load %a[%from] : memref<16xi32>
    memref.store %v, %a[%to] : memref<16xi32>
  }
  return
}
// ===== steps: 7 raise
// Raise the nest of %i to affine ops
func.func @kernel(%a: memref<16xi32>) {
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i floordiv 2 + %i mod 3] : memref<16xi32>
    affine.store %v, %a[(%i floordiv 4) * 2 + %i mod 4] : memref<16xi32>
  }
  return
}
