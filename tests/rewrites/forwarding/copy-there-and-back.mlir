func.func @kernel(%a: memref<8xi32>) {
  %t = memref.alloca() : memref<8xi32>
  memref.copy %a, %t : memref<8xi32> to memref<8xi32>
  affine.for %i = 1 to 8 {
    %v = affine.load %t[%i - 1] : memref<8xi32>
    %s = arith.addi %v, %v : i32
    affine.store %s, %t[%i] : memref<8xi32>
  }
  memref.copy %t, %a : memref<8xi32> to memref<8xi32>
  return
}
// ===== line 9: Update
// quickfix, preferred: Update %a directly and remove %t
func.func @kernel(%a: memref<8xi32>) {
  affine.for %i = 1 to 8 {
    %v = affine.load %a[%i - 1] : memref<8xi32>
    %s = arith.addi %v, %v : i32
    affine.store %s, %a[%i] : memref<8xi32>
  }
  return
}
