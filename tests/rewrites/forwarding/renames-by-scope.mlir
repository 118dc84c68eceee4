func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %0 = affine.load %a[%i] : memref<8xi32>
    affine.store %0, %b[%i] : memref<8xi32>
    %1 = affine.load %b[%i] : memref<8xi32>
    affine.store %1, %a[7 - %i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %1 = affine.load %b[%i] : memref<8xi32>
    %2 = arith.addi %1, %1 : i32
    affine.store %2, %b[%i] : memref<8xi32>
  }
  return
}
// ===== line 5: Forward
// quickfix, preferred: Forward the stored value %0 and remove this load
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %0 = affine.load %a[%i] : memref<8xi32>
    affine.store %0, %b[%i] : memref<8xi32>
    affine.store %0, %a[7 - %i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %1 = affine.load %b[%i] : memref<8xi32>
    %2 = arith.addi %1, %1 : i32
    affine.store %2, %b[%i] : memref<8xi32>
  }
  return
}
