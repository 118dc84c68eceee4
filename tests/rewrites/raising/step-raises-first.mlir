func.func @kernel(%a: memref<8x8xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c1 to %c8 step %c1 {
    scf.for %j = %c0 to %c8 step %c1 {
      %above = arith.subi %i, %c1 : index
      %v = memref.load %a[%above, %j] : memref<8x8xi32>
      memref.store %v, %a[%i, %j] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 5 interchange
// Raise to affine ops, then interchange %i and %j
func.func @kernel(%a: memref<8x8xi32>) {
  affine.for %j = 0 to 8 {
    affine.for %i = 1 to 8 {
      %v = affine.load %a[%i - 1, %j] : memref<8x8xi32>
      affine.store %v, %a[%i, %j] : memref<8x8xi32>
    }
  }
  return
}
