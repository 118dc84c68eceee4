// A buffer whose elements have no known size cannot shrink, but its loops can still fuse.
func.func @f(%A: memref<1000xmemref<4xf32>>, %B: memref<1000xmemref<4xf32>>) {
  %t = memref.alloc() : memref<1000xmemref<4xf32>>
  affine.for %i = 0 to 1000 {
    %a = affine.load %A[%i] : memref<1000xmemref<4xf32>>
    affine.store %a, %t[%i] : memref<1000xmemref<4xf32>>
  }
  affine.for %j = 0 to 1000 {
    %b = affine.load %t[%j] : memref<1000xmemref<4xf32>>
    affine.store %b, %B[%j] : memref<1000xmemref<4xf32>>
  }
  return
}
// ===== steps: %i fuse=%j
// Fuse the loops at line 4 and line 8, at depth 1, making %j serial: %t shrinks from 15.6 KB to 16 B (assumes %A and %B do not alias)
// A buffer whose elements have no known size cannot shrink, but its loops can still fuse.
func.func @f(%A: memref<1000xmemref<4xf32>>, %B: memref<1000xmemref<4xf32>>) {
  %t = memref.alloc() : memref<1xmemref<4xf32>>
  affine.for %j = 0 to 1000 {
    %a = affine.load %A[%j] : memref<1000xmemref<4xf32>>
    affine.store %a, %t[0] : memref<1xmemref<4xf32>>
    %b = affine.load %t[0] : memref<1xmemref<4xf32>>
    affine.store %b, %B[%j] : memref<1000xmemref<4xf32>>
  }
  return
}
