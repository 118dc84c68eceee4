func.func @kernel(%a: memref<256xi32>, %b: memref<64x256xi32>) {
  affine.for %i = 0 to 256 {
    %x = affine.load %a[%i] : memref<256xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : memref<256xi32>
  }
  affine.for %row = 0 to 64 {
    affine.for %col = 0 to 256 {
      %v = affine.load %a[%col] : memref<256xi32>
      affine.store %v, %b[%row, %col] : memref<64x256xi32>
    }
  }
  return
}
// ===== line 7: Fuse with
// refactor.rewrite: Fuse with the loop at line 2 (slower: more cache misses), at depth 1, after interchanging the consumer to (%col, %row) (assumes %a and %b do not alias)
func.func @kernel(%a: memref<256xi32>, %b: memref<64x256xi32>) {
  affine.for %col = 0 to 256 {
    %x = affine.load %a[%col] : memref<256xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%col] : memref<256xi32>
    affine.for %row = 0 to 64 {
      %v = affine.load %a[%col] : memref<256xi32>
      affine.store %v, %b[%row, %col] : memref<64x256xi32>
    }
  }
  return
}
// ===== fix: fuse
// unchanged
