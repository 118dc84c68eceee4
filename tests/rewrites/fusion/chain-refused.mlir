// The second nest reads a cell ahead, so the three cannot merge index for index.
func.func @kernel(%a: memref<9xi32>, %b: memref<9xi32>, %c: memref<9xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i] : memref<9xi32>
  }
  affine.for %j = 0 to 8 {
    %v = affine.load %a[%j + 1] : memref<9xi32>
    affine.store %v, %b[%j] : memref<9xi32>
  }
  affine.for %k = 0 to 8 {
    %v = affine.load %b[%k] : memref<9xi32>
    affine.store %v, %c[%k] : memref<9xi32>
  }
  affine.for %m = 1 to 8 {
    affine.store %x, %c[%m] : memref<9xi32>
  }
  return
}
// ===== steps: 10 fuse=3,6
// refused: once fused, iteration %j = 0 would read %a[1] (line 7) before iteration %i = 1 writes it (line 4)
// ===== steps: 14 fuse=6,10
// refused: a chain is merged at once only if its nests follow each other, and start with the same affine.for loops; the op at line 14 does not fit, so fuse by pairs
