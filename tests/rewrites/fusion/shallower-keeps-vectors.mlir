func.func @kernel(%a: memref<8x1024xf32>, %b: memref<8x1024xf32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 1 to 1023 {
      %l = affine.load %a[%i, %j - 1] : memref<8x1024xf32>
      %r = affine.load %a[%i, %j + 1] : memref<8x1024xf32>
      %s = arith.addf %l, %r : f32
      affine.store %s, %b[%i, %j] : memref<8x1024xf32>
    }
  }
  affine.for %i = 0 to 8 {
    affine.for %j = 1 to 1023 {
      %l = affine.load %b[%i, %j - 1] : memref<8x1024xf32>
      %r = affine.load %b[%i, %j + 1] : memref<8x1024xf32>
      %s = arith.subf %l, %r : f32
      affine.store %s, %a[%i, %j] : memref<8x1024xf32>
    }
  }
  return
}
// ===== line 10: Fuse with
// quickfix, preferred: Fuse with the loop at line 2, at depth 1: %b is read right after being written (assumes %a and %b do not alias)
func.func @kernel(%a: memref<8x1024xf32>, %b: memref<8x1024xf32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 1 to 1023 {
      %l = affine.load %a[%i, %j - 1] : memref<8x1024xf32>
      %r = affine.load %a[%i, %j + 1] : memref<8x1024xf32>
      %s = arith.addf %l, %r : f32
      affine.store %s, %b[%i, %j] : memref<8x1024xf32>
    }
    affine.for %j = 1 to 1023 {
      %l = affine.load %b[%i, %j - 1] : memref<8x1024xf32>
      %r = affine.load %b[%i, %j + 1] : memref<8x1024xf32>
      %s = arith.subf %l, %r : f32
      affine.store %s, %a[%i, %j] : memref<8x1024xf32>
    }
  }
  return
}
