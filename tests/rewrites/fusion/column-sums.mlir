// Finishing one sum at a time would walk down the columns.
func.func @kernel(%a: memref<64x256xf32>, %sums: memref<256xf32>, %out: memref<256xf32>) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 256 {
      %v = affine.load %a[%i, %j] : memref<64x256xf32>
      %old = affine.load %sums[%j] : memref<256xf32>
      %new = arith.addf %old, %v : f32
      affine.store %new, %sums[%j] : memref<256xf32>
    }
  }
  affine.for %j = 0 to 256 {
    %sum = affine.load %sums[%j] : memref<256xf32>
    affine.store %sum, %out[%j] : memref<256xf32>
  }
  return
}
// ===== line 11: Fuse with
// refactor.rewrite: Fuse with the loop at line 3 (slower: more cache misses), at depth 1, interchanging the first nest to (%j, %i) (assumes distinct arguments)
// Finishing one sum at a time would walk down the columns.
func.func @kernel(%a: memref<64x256xf32>, %sums: memref<256xf32>, %out: memref<256xf32>) {
  affine.for %j = 0 to 256 {
    affine.for %i = 0 to 64 {
      %v = affine.load %a[%i, %j] : memref<64x256xf32>
      %old = affine.load %sums[%j] : memref<256xf32>
      %new = arith.addf %old, %v : f32
      affine.store %new, %sums[%j] : memref<256xf32>
    }
    %sum = affine.load %sums[%j] : memref<256xf32>
    affine.store %sum, %out[%j] : memref<256xf32>
  }
  return
}
// ===== fix: fuse
// unchanged
