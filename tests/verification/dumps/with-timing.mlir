// VERDICT: sweep canonicalize equivalent
// VERDICT: sweep affine-scalrep equivalent
// -----// IR Dump Before Canonicalizer (canonicalize) //----- //
func.func @sweep(%arg0: memref<9x9xf32>) {
  affine.for %arg1 = 1 to 9 {
    affine.for %arg2 = 0 to 8 {
      %0 = affine.load %arg0[%arg1 - 1, %arg2 + 1] : memref<9x9xf32>
      %1 = affine.load %arg0[%arg1, %arg2] : memref<9x9xf32>
      %2 = arith.addf %0, %1 : f32
      affine.store %2, %arg0[%arg1, %arg2] : memref<9x9xf32>
    }
  }
  return
}

// -----// IR Dump After Canonicalizer (canonicalize) //----- //
func.func @sweep(%arg0: memref<9x9xf32>) {
  affine.for %arg1 = 1 to 9 {
    affine.for %arg2 = 0 to 8 {
      %0 = affine.load %arg0[%arg1 - 1, %arg2 + 1] : memref<9x9xf32>
      %1 = affine.load %arg0[%arg1, %arg2] : memref<9x9xf32>
      %2 = arith.addf %0, %1 : f32
      affine.store %2, %arg0[%arg1, %arg2] : memref<9x9xf32>
    }
  }
  return
}

// -----// IR Dump Before AffineScalarReplacement (affine-scalrep) //----- //
func.func @sweep(%arg0: memref<9x9xf32>) {
  affine.for %arg1 = 1 to 9 {
    affine.for %arg2 = 0 to 8 {
      %0 = affine.load %arg0[%arg1 - 1, %arg2 + 1] : memref<9x9xf32>
      %1 = affine.load %arg0[%arg1, %arg2] : memref<9x9xf32>
      %2 = arith.addf %0, %1 : f32
      affine.store %2, %arg0[%arg1, %arg2] : memref<9x9xf32>
    }
  }
  return
}

// -----// IR Dump After AffineScalarReplacement (affine-scalrep) //----- //
func.func @sweep(%arg0: memref<9x9xf32>) {
  affine.for %arg1 = 1 to 9 {
    affine.for %arg2 = 0 to 8 {
      %0 = affine.load %arg0[%arg1 - 1, %arg2 + 1] : memref<9x9xf32>
      %1 = affine.load %arg0[%arg1, %arg2] : memref<9x9xf32>
      %2 = arith.addf %0, %1 : f32
      affine.store %2, %arg0[%arg1, %arg2] : memref<9x9xf32>
    }
  }
  return
}

===-------------------------------------------------------------------------===
                         ... Execution time report ...
===-------------------------------------------------------------------------===
  Total Execution Time: 0.0023 seconds

  ----Wall Time----  ----Name----
    0.0010 ( 43.5%)  Parser
    0.0009 ( 40.4%)  'func.func' Pipeline
    0.0001 (  6.5%)    Canonicalizer
    0.0001 (  5.3%)    AffineScalarReplacement
    0.0000 (  0.1%)      (A) DominanceInfo
    0.0000 (  0.0%)      (A) PostDominanceInfo
    0.0000 (  0.4%)      (A) AliasAnalysis
    0.0001 (  2.5%)  Output
    0.0003 ( 12.2%)  Rest
    0.0023 (100.0%)  Total
