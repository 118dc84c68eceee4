// A buffer whose elements have no known size cannot shrink, but its loops can still fuse.
!pointer = !ptr.ptr<#ptr.generic_space>
func.func @f(%A: memref<1000x!pointer>, %B: memref<1000x!pointer>) {
  %t = memref.alloc() : memref<1000x!pointer>
  affine.for %i = 0 to 1000 {
    %a = affine.load %A[%i] : memref<1000x!pointer>
    affine.store %a, %t[%i] : memref<1000x!pointer>
  }
  affine.for %j = 0 to 1000 {
    %b = affine.load %t[%j] : memref<1000x!pointer>
    affine.store %b, %B[%j] : memref<1000x!pointer>
  }
  return
}
// ===== steps: %i fuse=%j
// Fuse the loops at line 5 and line 9, at depth 1: %t is read right after being written (assumes %A and %B do not alias)
// A buffer whose elements have no known size cannot shrink, but its loops can still fuse.
!pointer = !ptr.ptr<#ptr.generic_space>
func.func @f(%A: memref<1000x!pointer>, %B: memref<1000x!pointer>) {
  %t = memref.alloc() : memref<1000x!pointer>
  affine.for %j = 0 to 1000 {
    %a = affine.load %A[%j] : memref<1000x!pointer>
    affine.store %a, %t[%j] : memref<1000x!pointer>
    %b = affine.load %t[%j] : memref<1000x!pointer>
    affine.store %b, %B[%j] : memref<1000x!pointer>
  }
  return
}
