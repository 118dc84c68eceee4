// A stencil with two time levels, and a copy back.
func.func @wave(%U: memref<2000x2000xf32>, %V: memref<2000x2000xf32>) {
  %quarter = arith.constant 0.25 : f32
  affine.for %t = 0 to 24 {
    affine.for %i = 1 to 1999 {
      affine.for %j = 1 to 1999 {
        %n = affine.load %U[%i - 1, %j] : memref<2000x2000xf32>
        %s = affine.load %U[%i + 1, %j] : memref<2000x2000xf32>
        %w = affine.load %U[%i, %j - 1] : memref<2000x2000xf32>
        %e = affine.load %U[%i, %j + 1] : memref<2000x2000xf32>
        %0 = arith.addf %n, %s : f32
        %1 = arith.addf %0, %w : f32
        %2 = arith.addf %1, %e : f32
        %3 = arith.mulf %2, %quarter : f32
        affine.store %3, %V[%i, %j] : memref<2000x2000xf32>
      }
    }
    affine.for %i = 1 to 1999 {
      affine.for %j = 1 to 1999 {
        %v = affine.load %V[%i, %j] : memref<2000x2000xf32>
        affine.store %v, %U[%i, %j] : memref<2000x2000xf32>
      }
    }
  }
  return
}
