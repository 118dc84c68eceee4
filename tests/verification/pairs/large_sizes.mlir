func.func @layer(%A: memref<96x300xf32>, %B: memref<300x200xf32>, %C: memref<96x200xf32>) {
  affine.for %i = 0 to 96 {
    affine.for %j = 0 to 200 {
      affine.for %k = 0 to 300 {
        %a = affine.load %A[%i, %k] : memref<96x300xf32>
        %b = affine.load %B[%k, %j] : memref<300x200xf32>
        %c = affine.load %C[%i, %j] : memref<96x200xf32>
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : memref<96x200xf32>
      }
    }
  }
  return
}
// -----
// Only the iterations that decide one cell are run.
// replace: %j = 0 to 200 => %j = 0 to 199
// ^ different: %C[0, 199] ends as -0.741592, not 4.74982
//   line 3 is now: affine.for %j = 0 to 199
//   line 3 was: affine.for %j = 0 to 200
// -----
// replace: %A[%i, %k] => %A[%i + %j floordiv 199, %k]
// ^ different: affine.load at line 5 for (%i = 95, %j = 199, %k = 0) touches %A[96, 0], out of bounds for a memref of 96x300, where the first version is sound
//   line 5 is now: %a = affine.load %A[%i + %j floordiv 199, %k] : memref<96x300xf32>
//   line 5 was: %a = affine.load %A[%i, %k] : memref<96x300xf32>
