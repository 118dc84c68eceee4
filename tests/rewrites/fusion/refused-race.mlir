func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 1 to 8 {
    %x = affine.load %a[%i - 1] : memref<8xi32>
    affine.store %x, %a[%i] : memref<8xi32>
  }
  affine.parallel (%j) = (1) to (8) {
    %y = affine.load %a[%j] : memref<8xi32>
    affine.store %y, %b[%j] : memref<8xi32>
  }
  return
}
// ===== line 6: Fuse with
// disabled: once fused, the load at line 3 and the store at line 4 would race on %a; make the second loop an affine.for
