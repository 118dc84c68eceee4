// Each copy of the zeros becomes a fill, also through a view and with a dynamic size.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<?x2xf32>, %B: memref<3xf32>, %C: memref<?x2xf32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %A, %c0 : memref<?x2xf32>
  %zeros = memref.alloc(%n) : memref<?x2xf32>
  affine.for %column = 0 to 2 {
    affine.for %row = 0 to %n {
      affine.store %zero, %zeros[%row, %column] : memref<?x2xf32>
    }
  }
  memref.copy %zeros, %A : memref<?x2xf32> to memref<?x2xf32> loc("model.py":3:1)
  %flat = memref.collapse_shape %zeros [[0, 1]] : memref<?x2xf32> into memref<?xf32>
  %some = memref.subview %flat[1] [3] [1] : memref<?xf32> to memref<3xf32, strided<[1], offset: 1>>
  memref.copy %some, %B : memref<3xf32, strided<[1], offset: 1>> to memref<3xf32> // three of them
  memref.copy %zeros, %C : memref<?x2xf32> to memref<?x2xf32>
  affine.store %zero, %zeros[0, 0] : memref<?x2xf32>
  affine.store %zero, %A[1, 1] : memref<?x2xf32>
  memref.dealloc %zeros : memref<?x2xf32>
  return
}
// ===== fix: forward
// Each copy of the zeros becomes a fill, also through a view and with a dynamic size.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<?x2xf32>, %B: memref<3xf32>, %C: memref<?x2xf32>) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %A, %c0 : memref<?x2xf32>
  affine.for %column = 0 to 2 {
    affine.for %row = 0 to %n {
      affine.store %zero, %A[%row, %column] : memref<?x2xf32>
    }
  }
  affine.for %i = 0 to 3 {
    affine.store %zero, %B[%i] : memref<3xf32>
  } // three of them
  %C_size0 = memref.dim %C, %c0 : memref<?x2xf32>
  affine.for %i = 0 to %C_size0 {
    affine.for %j = 0 to 2 {
      affine.store %zero, %C[%i, %j] : memref<?x2xf32>
    }
  }
  affine.store %zero, %A[1, 1] : memref<?x2xf32>
  return
}
