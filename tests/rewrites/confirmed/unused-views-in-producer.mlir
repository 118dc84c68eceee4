// A chain of views that nothing uses goes, and its comment stays.
func.func @kernel(%A: memref<64xi32>, %B: memref<64xi32>) {
  %t = memref.alloc() : memref<64xi32>
  affine.for %i = 0 to 64 {
    %rows = memref.expand_shape %t [[0, 1]] output_shape [8, 8] : memref<64xi32> into memref<8x8xi32>
    %any = memref.cast %rows : memref<8x8xi32> to memref<?x8xi32> // for later
    %v = affine.load %A[%i] : memref<64xi32>
    affine.store %v, %t[%i] : memref<64xi32>
  }
  affine.for %i = 0 to 64 {
    %v = affine.load %t[%i] : memref<64xi32>
    affine.store %v, %B[%i] : memref<64xi32>
  }
  memref.dealloc %t : memref<64xi32>
  return
}
// ===== steps: 10 fuse=4
// Fuse the loops at line 4 and line 10, at depth 1, making %i serial: %t shrinks from 256 B to 4 B (assumes %A and %B do not alias)
// A chain of views that nothing uses goes, and its comment stays.
func.func @kernel(%A: memref<64xi32>, %B: memref<64xi32>) {
  %t = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 64 {
    // for later
    %v_1 = affine.load %A[%i] : memref<64xi32>
    affine.store %v_1, %t[0] : memref<1xi32>
    %v = affine.load %t[0] : memref<1xi32>
    affine.store %v, %B[%i] : memref<64xi32>
  }
  memref.dealloc %t : memref<1xi32>
  return
}
