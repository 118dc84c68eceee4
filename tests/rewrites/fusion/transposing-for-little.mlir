// set: machine.cache-l1 = 4
func.func @kernel(%a: memref<128x128xf32>, %x: memref<128xf32>) {
  affine.for %i = 0 to 128 {
    affine.for %j = 0 to 128 {
      %v = affine.load %a[%j, %i] : memref<128x128xf32>
      %root = math.exp %v : f32
      affine.store %root, %a[%j, %i] : memref<128x128xf32>
    }
  }
  affine.for %r = 0 to 128 {
    affine.for %c = 0 to 128 {
      %v = affine.load %a[%r, %c] : memref<128x128xf32>
      %old = affine.load %x[0] : memref<128xf32>
      %new = arith.addf %old, %v : f32
      affine.store %new, %x[0] : memref<128xf32>
    }
  }
  return
}
// ===== line 10: Fuse with
// refactor.rewrite: Fuse with the loop at line 3 (no clear gain), at depth 2, interchanging the loops of the first nest, running the first nest serially in %r and %c (assumes %a and %x do not alias)
// set: machine.cache-l1 = 4
func.func @kernel(%a: memref<128x128xf32>, %x: memref<128xf32>) {
  affine.for %r = 0 to 128 {
    affine.for %c = 0 to 128 {
      %v_1 = affine.load %a[%r, %c] : memref<128x128xf32>
      %root = math.exp %v_1 : f32
      affine.store %root, %a[%r, %c] : memref<128x128xf32>
      %v = affine.load %a[%r, %c] : memref<128x128xf32>
      %old = affine.load %x[0] : memref<128xf32>
      %new = arith.addf %old, %v : f32
      affine.store %new, %x[0] : memref<128xf32>
    }
  }
  return
}
// ===== fix: fuse
// unchanged
