// A view that nothing uses goes when its buffer shrinks.
func.func @kernel(%A: memref<64xf32>, %B: memref<64xf32>) {
  %t = memref.alloc() : memref<64xf32>
  affine.for %i = 0 to 64 {
    %v = affine.load %A[%i] : memref<64xf32>
    %w = arith.mulf %v, %v : f32
    affine.store %w, %t[%i] : memref<64xf32>
  }
  affine.for %i = 0 to 64 {
    %u = memref.assume_alignment %t, 16 : memref<64xf32>
    %v = affine.load %t[%i] : memref<64xf32>
    affine.store %v, %B[%i] : memref<64xf32>
  }
  memref.dealloc %t : memref<64xf32>
  return
}
// ===== steps: 9 fuse=4
// Fuse the loops at line 4 and line 9, at depth 1, making %i serial: %t shrinks from 256 B to 4 B (assumes %A and %B do not alias)
// A view that nothing uses goes when its buffer shrinks.
func.func @kernel(%A: memref<64xf32>, %B: memref<64xf32>) {
  %t = memref.alloc() : memref<1xf32>
  affine.for %i = 0 to 64 {
    %v_1 = affine.load %A[%i] : memref<64xf32>
    %w = arith.mulf %v_1, %v_1 : f32
    affine.store %w, %t[0] : memref<1xf32>
    %v = affine.load %t[0] : memref<1xf32>
    affine.store %v, %B[%i] : memref<64xf32>
  }
  memref.dealloc %t : memref<1xf32>
  return
}
