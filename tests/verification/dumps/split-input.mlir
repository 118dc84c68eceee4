// VERDICT: scale canonicalize equivalent|unknown
// VERDICT: other canonicalize equivalent
// -----// IR Dump After CSE (cse) //----- //
module {
  memref.global "private" constant @w : memref<2xf32> = dense<[2.000000e+00, 3.000000e+00]>
  func.func @scale(%arg0: memref<4xf32>) {
    %0 = memref.get_global @w : memref<2xf32>
    affine.for %arg1 = 0 to 4 {
      %1 = affine.load %0[1] : memref<2xf32>
      %2 = affine.load %arg0[%arg1] : memref<4xf32>
      %3 = arith.mulf %2, %1 : f32
      affine.store %3, %arg0[%arg1] : memref<4xf32>
    }
    return
  }
}


// -----// IR Dump After Canonicalizer (canonicalize) //----- //
module {
  memref.global "private" constant @w : memref<2xf32> = dense<[2.000000e+00, 3.000000e+00]>
  func.func @scale(%arg0: memref<4xf32>) {
    %cst = arith.constant 3.000000e+00 : f32
    affine.for %arg1 = 0 to 4 {
      %0 = affine.load %arg0[%arg1] : memref<4xf32>
      %1 = arith.mulf %0, %cst : f32
      affine.store %1, %arg0[%arg1] : memref<4xf32>
    }
    return
  }
}


// -----// IR Dump After CSE (cse) //----- //
module {
  func.func @other() {
    return
  }
}


// -----// IR Dump After Canonicalizer (canonicalize) //----- //
module {
  func.func @other() {
    return
  }
}


