func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  affine.parallel (%i) = (0) to (8) {
    %x = affine.load %a[%i] : memref<8xi32>
    affine.store %x, %t[%i] : memref<8xi32>
  }
  affine.parallel (%j) = (0) to (8) {
    %y = affine.load %t[%j] : memref<8xi32>
    affine.store %y, %b[%j] : memref<8xi32>
  }
  memref.dealloc %t : memref<8xi32>
  return
}
// ===== fix: fuse
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.parallel (%j) = (0) to (8) {
    %t_private = memref.alloc() : memref<1xi32>
    %x = affine.load %a[%j] : memref<8xi32>
    affine.store %x, %t_private[0] : memref<1xi32>
    %y = affine.load %t_private[0] : memref<1xi32>
    affine.store %y, %b[%j] : memref<8xi32>
    memref.dealloc %t_private : memref<1xi32>
  }
  return
}
