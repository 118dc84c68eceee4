// VERDICT: dev::sweep affine-loop-unroll-jam different
// VERDICT: dev::sweep cse equivalent
// -----// IR Dump After Canonicalizer (canonicalize) //----- //
module {
  module @dev {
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
  }
}


// -----// IR Dump After AffineLoopUnrollAndJam (affine-loop-unroll-jam) //----- //
func.func @sweep(%arg0: memref<9x9xf32>) {
  affine.for %arg1 = 1 to 9 step 2 {
    affine.for %arg2 = 0 to 8 {
      %0 = affine.load %arg0[%arg1 - 1, %arg2 + 1] : memref<9x9xf32>
      %1 = affine.load %arg0[%arg1, %arg2] : memref<9x9xf32>
      %2 = arith.addf %0, %1 : f32
      affine.store %2, %arg0[%arg1, %arg2] : memref<9x9xf32>
      %3 = affine.apply affine_map<(d0) -> (d0 + 1)>(%arg1)
      %4 = affine.load %arg0[%3 - 1, %arg2 + 1] : memref<9x9xf32>
      %5 = affine.load %arg0[%3, %arg2] : memref<9x9xf32>
      %6 = arith.addf %4, %5 : f32
      affine.store %6, %arg0[%3, %arg2] : memref<9x9xf32>
    }
  }
  return
}

// -----// IR Dump After CSE (cse) //----- //
#map = affine_map<(d0) -> (d0 + 1)>
module {
  module @dev {
    func.func @sweep(%arg0: memref<9x9xf32>) {
      affine.for %arg1 = 1 to 9 step 2 {
        affine.for %arg2 = 0 to 8 {
          %0 = affine.load %arg0[%arg1 - 1, %arg2 + 1] : memref<9x9xf32>
          %1 = affine.load %arg0[%arg1, %arg2] : memref<9x9xf32>
          %2 = arith.addf %0, %1 : f32
          affine.store %2, %arg0[%arg1, %arg2] : memref<9x9xf32>
          %3 = affine.apply #map(%arg1)
          %4 = affine.load %arg0[%3 - 1, %arg2 + 1] : memref<9x9xf32>
          %5 = affine.load %arg0[%3, %arg2] : memref<9x9xf32>
          %6 = arith.addf %4, %5 : f32
          affine.store %6, %arg0[%3, %arg2] : memref<9x9xf32>
        }
      }
      return
    }
  }
}


