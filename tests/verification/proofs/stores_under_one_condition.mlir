// Where the condition fails, the cell keeps its old value, and not that of the first store.
func.func @f(%A: memref<8xf32>, %B: memref<8xf32>) {
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  affine.for %i = 0 to 8 {
    %b = affine.load %B[%i] : memref<8xf32>
    %c = arith.cmpf ogt, %b, %two : f32
    scf.if %c {
      affine.store %one, %A[%i] : memref<8xf32>
      affine.store %two, %A[%i] : memref<8xf32>
    }
  }
  return
}
// -----
func.func @f(%A: memref<8xf32>, %B: memref<8xf32>) {
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  affine.for %i = 0 to 8 {
    %b = affine.load %B[%i] : memref<8xf32>
    %c = arith.cmpf ogt, %b, %two : f32
    %s = arith.select %c, %two, %one : f32
    affine.store %s, %A[%i] : memref<8xf32>
  }
  return
}
// ^ different
// -----
func.func @f(%A: memref<8xf32>, %B: memref<8xf32>) {
  %one = arith.constant 1.0 : f32
  %two = arith.constant 2.0 : f32
  affine.for %i = 0 to 8 {
    %b = affine.load %B[%i] : memref<8xf32>
    %c = arith.cmpf ogt, %b, %two : f32
    scf.if %c {
      affine.store %one, %A[%i] : memref<8xf32>
    }
    scf.if %c {
      affine.store %two, %A[%i] : memref<8xf32>
    }
  }
  return
}
// ^ equivalent
