func.func @sweep(%n: index, %A: memref<?x?xf64>) {
  affine.for %i = 1 to %n {
    affine.for %j = 0 to %n {
      %above = affine.load %A[%i - 1, %j + 1] : memref<?x?xf64>
      %here = affine.load %A[%i, %j] : memref<?x?xf64>
      %sum = arith.addf %above, %here : f64
      affine.store %sum, %A[%i, %j] : memref<?x?xf64>
    }
  }
  return
}
// -----
// replace: affine.for %i = 1 to %n => affine.for %J = 0 to %n
// replace: affine.for %j = 0 to %n => affine.for %i = 1 to %n
// replace: %J => %j
// ^ different: with %n = 5, %A[2, 0] ends as 1.29662, not 0.942354
//   line 2 has moved from line 3: affine.for %j = 0 to %n
//   now, %A[1, 1] at line 4 for (%j = 0, %i = 2) reads what it held on entry
//   before, %A[1, 1] at line 4 for (%i = 2, %j = 0) reads the value stored at line 7 for (%i = 1, %j = 1)
// -----
func.func @sweep(%n: index, %A: memref<?x?xf64>) {
  affine.for %w = 1 to affine_map<()[n] -> (2 * n - 1)>()[%n] {
    affine.for %i = max affine_map<(w)[n] -> (1, w - n + 1)>(%w)[%n] to min affine_map<(w)[n] -> (n, w + 1)>(%w)[%n] {
      %above = affine.load %A[%i - 1, %w - %i + 1] : memref<?x?xf64>
      %here = affine.load %A[%i, %w - %i] : memref<?x?xf64>
      %sum = arith.addf %above, %here : f64
      affine.store %sum, %A[%i, %w - %i] : memref<?x?xf64>
    }
  }
  return
}
// ^ equivalent: proven for all inputs, assuming that the first version stays in bounds
// -----
// replace: affine.for %i = max affine_map<(w)[n] -> (1, w - n + 1)>(%w)[%n] to min affine_map<(w)[n] -> (n, w + 1)>(%w)[%n] => affine.parallel (%i) = (max(1, %w - symbol(%n) + 1)) to (min(symbol(%n), %w + 1))
// ^ different: with %n = 3, if the parallel loop at line 3 runs backwards, %A[2, 0] ends as -0.101458, not 0.345022
//   now, %A[1, 1] at line 4 for (%w = 2, %i = 2) reads what it held on entry
//   before, %A[1, 1] at line 4 for (%i = 2, %j = 0) reads the value stored at line 7 for (%i = 1, %j = 1)
