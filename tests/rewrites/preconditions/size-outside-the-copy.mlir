// The two sizes are equal only where the copy runs.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<?xf32>, %n: index, %B: memref<1xf32>) -> index {
  %c0 = arith.constant 0 : index
  %t = memref.alloc(%n) : memref<?xf32>
  %size = memref.dim %t, %c0 : memref<?xf32>
  %m = memref.dim %A, %c0 : memref<?xf32>
  %fits = arith.cmpi eq, %m, %n : index
  scf.if %fits {
    memref.copy %A, %t : memref<?xf32> to memref<?xf32>
    %v = affine.load %t[0] : memref<?xf32>
    affine.store %v, %B[0] : memref<1xf32>
  }
  memref.dealloc %t : memref<?xf32>
  return %size : index
}
// ===== fix: forward
// The two sizes are equal only where the copy runs.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<?xf32>, %n: index, %B: memref<1xf32>) -> index {
  %c0 = arith.constant 0 : index
  %t = memref.alloc(%n) : memref<?xf32>
  %size = memref.dim %t, %c0 : memref<?xf32>
  %m = memref.dim %A, %c0 : memref<?xf32>
  %fits = arith.cmpi eq, %m, %n : index
  scf.if %fits {
    %v = affine.load %A[0] : memref<?xf32>
    affine.store %v, %B[0] : memref<1xf32>
  }
  memref.dealloc %t : memref<?xf32>
  return %size : index
}
