func.func @kernel(%A: memref<4x8xf32>, %x: f32) {
  affine.for %i = 0 to 4 {
    // The first four.
    affine.for %j = 1 to 5 { // They fill one vector.
      %s = affine.load %A[%i, 0] : memref<4x8xf32>
      %v = affine.load %A[%i, %j] : memref<4x8xf32>
      %w = arith.addf %v, %s : f32
      affine.store %w, %A[%i, %j] : memref<4x8xf32>
      affine.yield
    }
    affine.for %rest = 5 to 7 {
      %s = affine.load %A[%i, %rest] : memref<4x8xf32>
      %v = arith.addf %s, %x : f32
      affine.store %v, %A[%i, %rest] : memref<4x8xf32>
    } {hot}
  }
  return
}
// ===== steps: %j vectorize=4, %rest vectorize=2
// Vectorize %j with 4 lanes
// Vectorize %rest with 2 lanes
func.func @kernel(%A: memref<4x8xf32>, %x: f32) {
  %x_vec = vector.broadcast %x : f32 to vector<2xf32>
  affine.for %i = 0 to 4 {
    // The first four.
    // They fill one vector.
    %s_1 = affine.load %A[%i, 0] : memref<4x8xf32>
    %v_1 = affine.vector_load %A[%i, 1] : memref<4x8xf32>, vector<4xf32>
    %s_vec = vector.broadcast %s_1 : f32 to vector<4xf32>
    %w = arith.addf %v_1, %s_vec : vector<4xf32>
    affine.vector_store %w, %A[%i, 1] : memref<4x8xf32>, vector<4xf32>
    affine.for %rest = 5 to 7 step 2 {
      %s = affine.vector_load %A[%i, %rest] : memref<4x8xf32>, vector<2xf32>
      %v = arith.addf %s, %x_vec : vector<2xf32>
      affine.vector_store %v, %A[%i, %rest] : memref<4x8xf32>, vector<2xf32>
    } {hot}
  }
  return
}
