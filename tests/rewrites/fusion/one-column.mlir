// Only the column that is read is computed.
func.func @kernel(%src: memref<12x6xi32>, %out: memref<12xi32>) {
  %table = memref.alloc() : memref<12x6xi32>
  affine.for %r = 0 to 12 {
    affine.for %c = 0 to 6 {
      %s = affine.load %src[%r, %c] : memref<12x6xi32>
      %q = arith.muli %s, %s : i32
      affine.store %q, %table[%r, %c] : memref<12x6xi32>
    }
  }
  affine.for %r = 0 to 12 {
    %t = affine.load %table[%r, 2] : memref<12x6xi32>
    affine.store %t, %out[%r] : memref<12xi32>
  }
  memref.dealloc %table : memref<12x6xi32>
  return
}
// ===== fix: fuse, forward
// Only the column that is read is computed.
func.func @kernel(%src: memref<12x6xi32>, %out: memref<12xi32>) {
  affine.for %r = 0 to 12 {
    %s = affine.load %src[%r, 2] : memref<12x6xi32>
    %q = arith.muli %s, %s : i32
    affine.store %q, %out[%r] : memref<12xi32>
  }
  return
}
