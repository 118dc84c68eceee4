func.func @product(%n: index, %A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %n {
        %a = affine.load %A[%i, %k] : memref<?x?xf32>
        %b = affine.load %B[%k, %j] : memref<?x?xf32>
        %c = affine.load %C[%i, %j] : memref<?x?xf32>
        %ab = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %ab : f32
        affine.store %sum, %C[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
// -----
func.func @product(%n: index, %A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) {
  affine.for %kk = 0 to %n step 4 {
    affine.for %i = 0 to %n {
      affine.for %k = affine_map<(d) -> (d)>(%kk) to min affine_map<(d)[n] -> (d + 4, n)>(%kk)[%n] {
        %a = affine.load %A[%i, %k] : memref<?x?xf32>
        affine.for %j = 0 to %n {
          %b = affine.load %B[%k, %j] : memref<?x?xf32>
          %c = affine.load %C[%i, %j] : memref<?x?xf32>
          %ab = arith.mulf %b, %a : f32
          %sum = arith.addf %ab, %c : f32
          affine.store %sum, %C[%i, %j] : memref<?x?xf32>
        }
      }
    }
  }
  return
}
// ^ equivalent: proven for all inputs, assuming that memref arguments overlap neither each other nor globals, and that the first version stays in bounds
// -----
// replace: (d + 4, n) => (d + 3, n)
// ^ different: with %n = 5, %C[0, 0] ends as -1.27459, not -1.20094
//   now, %C[0, 0] at line 8 for (%kk = 4, %i = 0, %k = 4, %j = 0) reads the value stored at line 11 for (%kk = 0, %i = 0, %k = 2, %j = 0)
//   before, %C[0, 0] at line 7 for (%i = 0, %j = 0, %k = 4) reads the value stored at line 10 for (%i = 0, %j = 0, %k = 3)
// -----
// replace: (d + 4, n) => (d + 4)
// ^ different: with %n = 1, affine.load at line 5 for (%kk = 0, %i = 0, %k = 1) touches %A[0, 1], out of bounds for a memref of 1x1, where the first version is sound
// -----
// replace: %A[%i, %k] => %A[%k, %i]
// ^ different: with %n = 2, %C[0, 0] ends as -0.340202, not -0.245423
//   now, %A[1, 0] at line 5 for (%kk = 0, %i = 0, %k = 1) reads what it held on entry
//   before, %A[0, 1] at line 5 for (%i = 0, %j = 0, %k = 1) reads what it held on entry
// -----
// replace: %A[%i, %k] => %A[%i, symbol(%n) - 1 - %k]
// replace: %B[%k, %j] => %B[symbol(%n) - 1 - %k, %j]
// ^ different: with %n = 2, %C[0, 1] ends as -0.0179449, not -0.017945
//   now, %B[1, 1] at line 7 for (%kk = 0, %i = 0, %k = 0, %j = 1) reads what it held on entry
//   before, %A[0, 0] at line 5 for (%i = 0, %j = 1, %k = 0) reads what it held on entry
