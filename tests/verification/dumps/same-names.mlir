// VERDICT: kernel canonicalize equivalent
// VERDICT: kernel cse unknown
// VERDICT: kernel canonicalize equivalent
// -----// IR Dump After CSE (cse) //----- //
func.func @kernel(%arg0: memref<4xf32>) {
  %cst = arith.constant 1.000000e+00 : f32
  affine.for %arg1 = 0 to 4 {
    affine.store %cst, %arg0[%arg1] : memref<4xf32>
  }
  return
}

// -----// IR Dump After Canonicalizer (canonicalize) //----- //
func.func @kernel(%arg0: memref<4xf32>) {
  %cst = arith.constant 1.000000e+00 : f32
  affine.for %arg1 = 0 to 4 {
    affine.store %cst, %arg0[%arg1] : memref<4xf32>
  }
  return
}

// -----// IR Dump After CSE (cse) //----- //
func.func @kernel(%arg0: memref<4xf32>) {
  %cst = arith.constant 2.000000e+00 : f32
  affine.for %arg1 = 0 to 4 {
    affine.store %cst, %arg0[%arg1] : memref<4xf32>
  }
  return
}

// -----// IR Dump After Canonicalizer (canonicalize) //----- //
func.func @kernel(%arg0: memref<4xf32>) {
  %cst = arith.constant 2.000000e+00 : f32
  affine.for %arg1 = 0 to 4 {
    affine.store %cst, %arg0[%arg1] : memref<4xf32>
  }
  return
}

