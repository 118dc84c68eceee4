// The temporary shrinks, and its view goes.
func.func @kernel(%a: memref<32xf32>, %o: memref<32xf32>) {
  %t = memref.alloc() : memref<32xf32>
  affine.for %i = 0 to 32 {
    %v = affine.load %a[%i] : memref<32xf32>
    affine.store %v, %t[%i] : memref<32xf32>
  }
  %e = memref.expand_shape %t [[0, 1]] output_shape [32, 1] : memref<32xf32> into memref<32x1xf32>
  affine.for %i = 0 to 32 {
    %v = affine.load %e[%i, 0] : memref<32x1xf32>
    affine.store %v, %o[%i] : memref<32xf32>
  }
  return
}
// ===== fix: fuse
// The temporary shrinks, and its view goes.
func.func @kernel(%a: memref<32xf32>, %o: memref<32xf32>) {
  %t = memref.alloc() : memref<1xf32>
  affine.for %i = 0 to 32 {
    %v_1 = affine.load %a[%i] : memref<32xf32>
    affine.store %v_1, %t[0] : memref<1xf32>
    %v = affine.load %t[0] : memref<1xf32>
    affine.store %v, %o[%i] : memref<32xf32>
  }
  return
}
