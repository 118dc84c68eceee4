func.func @kernel(%a: memref<4096xf32>, %b: memref<4096xf32>) {
  affine.for %i = 1 to 4095 {
    %l = affine.load %a[%i - 1] : memref<4096xf32>
    %r = affine.load %a[%i + 1] : memref<4096xf32>
    %s = arith.addf %l, %r : f32
    affine.store %s, %b[%i] : memref<4096xf32>
  }
  affine.for %i = 1 to 4095 {
    %l = affine.load %b[%i - 1] : memref<4096xf32>
    %r = affine.load %b[%i + 1] : memref<4096xf32>
    %s = arith.subf %l, %r : f32
    affine.store %s, %a[%i] : memref<4096xf32>
  }
  return
}
// ===== line 8: Fuse with
// refactor.rewrite: Fuse with the loop at line 2 (slower: a guard stops vectorization), at depth 1, shifted by 1, making %i serial (assumes %a and %b do not alias)
func.func @kernel(%a: memref<4096xf32>, %b: memref<4096xf32>) {
  affine.for %i = 0 to 4095 {
    affine.if affine_set<(d0) : (4093 - d0 >= 0)>(%i) {
      %l = affine.load %a[%i] : memref<4096xf32>
      %r = affine.load %a[%i + 2] : memref<4096xf32>
      %s = arith.addf %l, %r : f32
      affine.store %s, %b[%i + 1] : memref<4096xf32>
    }
    affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%i) {
      %l = affine.load %b[%i - 1] : memref<4096xf32>
      %r = affine.load %b[%i + 1] : memref<4096xf32>
      %s = arith.subf %l, %r : f32
      affine.store %s, %a[%i] : memref<4096xf32>
    }
  }
  return
}
// ===== fix: fuse
// unchanged
