// A view of the temporary tells its size too. Where that is the size of the source, it can go.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<?xf32>, %n: index, %B: memref<?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %m = memref.dim %A, %c0 : memref<?xf32>
  %t = memref.alloc(%n) : memref<?xf32>
  %any = memref.cast %t : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %size = memref.dim %any, %c0 : memref<?xf32, strided<[1], offset: ?>>
  %same = memref.alloc(%m) : memref<?xf32>
  %again = memref.dim %same, %c0 : memref<?xf32>
  %fits = arith.cmpi eq, %m, %n : index
  scf.if %fits {
    memref.copy %A, %t : memref<?xf32> to memref<?xf32>
    memref.copy %A, %same : memref<?xf32> to memref<?xf32>
    affine.for %i = 0 to %m {
      %x = affine.load %t[%i] : memref<?xf32>
      %y = affine.load %same[%i] : memref<?xf32>
      %sum = arith.addf %x, %y : f32
      affine.store %sum, %B[%i] : memref<?xf32>
    }
  }
  return %size, %again : index, index
}
// ===== fix: forward
// A view of the temporary tells its size too. Where that is the size of the source, it can go.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<?xf32>, %n: index, %B: memref<?xf32>) -> (index, index) {
  %c0 = arith.constant 0 : index
  %m = memref.dim %A, %c0 : memref<?xf32>
  %t = memref.alloc(%n) : memref<?xf32>
  %any = memref.cast %t : memref<?xf32> to memref<?xf32, strided<[1], offset: ?>>
  %size = memref.dim %any, %c0 : memref<?xf32, strided<[1], offset: ?>>
  %again = memref.dim %A, %c0 : memref<?xf32>
  %fits = arith.cmpi eq, %m, %n : index
  scf.if %fits {
    affine.for %i = 0 to %m {
      %x = affine.load %A[%i] : memref<?xf32>
      %sum = arith.addf %x, %x : f32
      affine.store %sum, %B[%i] : memref<?xf32>
    }
  }
  return %size, %again : index, index
}
