func.func @kernel(%A: memref<24xf32>) {
  affine.for %far = 4 to 24 {
    %v = affine.load %A[%far - 4] : memref<24xf32>
    %w = arith.addf %v, %v : f32
    affine.store %w, %A[%far] : memref<24xf32>
  }
  affine.for %ahead = 0 to 16 {
    %v = affine.load %A[%ahead + 1] : memref<24xf32>
    affine.store %v, %A[%ahead] : memref<24xf32>
  }
  affine.for %fixed = 0 to 16 {
    %v = affine.load %A[2] : memref<24xf32>
    %w = arith.addf %v, %v : f32
    affine.store %w, %A[%fixed] : memref<24xf32>
  }
  return
}
// ===== steps: %far vectorize=4, %ahead vectorize=8
// Vectorize %far with 4 lanes
// Vectorize %ahead with 8 lanes
func.func @kernel(%A: memref<24xf32>) {
  affine.for %far = 4 to 24 step 4 {
    %v = affine.vector_load %A[%far - 4] : memref<24xf32>, vector<4xf32>
    %w = arith.addf %v, %v : vector<4xf32>
    affine.vector_store %w, %A[%far] : memref<24xf32>, vector<4xf32>
  }
  affine.for %ahead = 0 to 16 step 8 {
    %v = affine.vector_load %A[%ahead + 1] : memref<24xf32>, vector<8xf32>
    affine.vector_store %v, %A[%ahead] : memref<24xf32>, vector<8xf32>
  }
  affine.for %fixed = 0 to 16 {
    %v = affine.load %A[2] : memref<24xf32>
    %w = arith.addf %v, %v : f32
    affine.store %w, %A[%fixed] : memref<24xf32>
  }
  return
}
// ===== steps: %far vectorize=5
// refused: iteration %far = 8 would read %A[4] (line 3) before iteration %far = 4 writes it (line 5)
// ===== steps: %fixed vectorize=4
// refused: iteration %fixed = 3 would read %A[2] (line 12) before iteration %fixed = 2 writes it (line 14)
