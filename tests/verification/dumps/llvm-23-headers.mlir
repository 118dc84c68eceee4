// VERDICT: sweep cse equivalent
// VERDICT: sweep one-shot-bufferize different
// -----// IR Dump Before CSEPass: cse //----- //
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

// -----// IR Dump After CSEPass: cse //----- //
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

// -----// IR Dump Before OneShotBufferizePass: one-shot-bufferize{allow-return-allocs-from-loops=false allow-unknown-ops=false analysis-fuzzer-seed=0 analysis-heuristic=bottom-up buffer-alignment=64 bufferize-function-boundaries=false check-parallel-regions=true copy-before-write=false  dump-alias-sets=false function-boundary-type-conversion=infer-layout-map must-infer-memory-space=false  print-conflicts=false test-analysis-only=false unknown-type-conversion=fully-dynamic-layout-map use-encoding-for-memory-space=false} //----- //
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

// -----// IR Dump After OneShotBufferizePass: one-shot-bufferize{allow-return-allocs-from-loops=false allow-unknown-ops=false analysis-fuzzer-seed=0 analysis-heuristic=bottom-up buffer-alignment=64 bufferize-function-boundaries=false check-parallel-regions=true copy-before-write=false  dump-alias-sets=false function-boundary-type-conversion=infer-layout-map must-infer-memory-space=false  print-conflicts=false test-analysis-only=false unknown-type-conversion=fully-dynamic-layout-map use-encoding-for-memory-space=false} //----- //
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

