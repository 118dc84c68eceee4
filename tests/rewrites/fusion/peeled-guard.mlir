func.func @kernel(%a: memref<4096xf32>, %b: memref<4096xf32>) {
  affine.for %i = 0 to 4096 {
    %x = affine.load %a[%i] : memref<4096xf32>
    %y = arith.mulf %x, %x : f32
    affine.store %y, %a[%i] : memref<4096xf32>
  }
  affine.for %i = 0 to 4000 {
    %v = affine.load %a[%i] : memref<4096xf32>
    affine.store %v, %b[%i] : memref<4096xf32>
  }
  return
}
// ===== line 7: Fuse with
// quickfix, preferred: Fuse with the loop at line 2, at depth 1, with the ends peeled off: %a is read right after being written (assumes %a and %b do not alias)
func.func @kernel(%a: memref<4096xf32>, %b: memref<4096xf32>) {
  affine.for %i = 0 to 4000 {
    %x = affine.load %a[%i] : memref<4096xf32>
    %y = arith.mulf %x, %x : f32
    affine.store %y, %a[%i] : memref<4096xf32>
    %v = affine.load %a[%i] : memref<4096xf32>
    affine.store %v, %b[%i] : memref<4096xf32>
  }
  affine.for %i = 4000 to 4096 {
    %x = affine.load %a[%i] : memref<4096xf32>
    %y = arith.mulf %x, %x : f32
    affine.store %y, %a[%i] : memref<4096xf32>
  }
  return
}
