// Two sweeps of a five-point stencil in each time step. jacobi.recipe tiles it in time.
func.func @jacobi(%A: memref<1000x1000xf32> {llvm.noalias}, %B: memref<1000x1000xf32> {llvm.noalias}) {
  %quarter = arith.constant 0.25 : f32
  affine.for %t = 0 to 100 {
    affine.for %i = 1 to 999 {
      affine.for %j = 1 to 999 {
        %up = affine.load %A[%i - 1, %j] : memref<1000x1000xf32>
        %down = affine.load %A[%i + 1, %j] : memref<1000x1000xf32>
        %left = affine.load %A[%i, %j - 1] : memref<1000x1000xf32>
        %right = affine.load %A[%i, %j + 1] : memref<1000x1000xf32>
        %column = arith.addf %up, %down : f32
        %row = arith.addf %left, %right : f32
        %sum = arith.addf %column, %row : f32
        %mean = arith.mulf %sum, %quarter : f32
        affine.store %mean, %B[%i, %j] : memref<1000x1000xf32>
      }
    }
    affine.for %i = 1 to 999 {
      affine.for %j = 1 to 999 {
        %up = affine.load %B[%i - 1, %j] : memref<1000x1000xf32>
        %down = affine.load %B[%i + 1, %j] : memref<1000x1000xf32>
        %left = affine.load %B[%i, %j - 1] : memref<1000x1000xf32>
        %right = affine.load %B[%i, %j + 1] : memref<1000x1000xf32>
        %column = arith.addf %up, %down : f32
        %row = arith.addf %left, %right : f32
        %sum = arith.addf %column, %row : f32
        %mean = arith.mulf %sum, %quarter : f32
        affine.store %mean, %A[%i, %j] : memref<1000x1000xf32>
      }
    }
  }
  return
}
