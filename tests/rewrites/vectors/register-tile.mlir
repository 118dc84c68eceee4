func.func @kernel(%A: memref<4x5xf32>, %B: memref<5x8xf32>, %C: memref<4x8xf32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      affine.for %k = 0 to 5 {
        %a = affine.load %A[%i, %k] : memref<4x5xf32>
        %b = affine.load %B[%k, %j] : memref<5x8xf32>
        %c = affine.load %C[%i, %j] : memref<4x8xf32>
        %p = arith.mulf %a, %b : f32
        %s = arith.addf %c, %p : f32
        affine.store %s, %C[%i, %j] : memref<4x8xf32>
      }
    }
  }
  return
}
// ===== steps: %i unroll-jam=2, %k carry, %j vectorize=4, %i forward
// Unroll and jam %i by 2 (assumes distinct arguments)
// Carry 2 cells through the %k loop in iter_args (assumes distinct arguments)
// Vectorize %j with 4 lanes (assumes distinct arguments)
// Remove redundant loads, dead stores and unused buffers
func.func @kernel(%A: memref<4x5xf32>, %B: memref<5x8xf32>, %C: memref<4x8xf32>) {
  affine.for %i = 0 to 4 step 2 {
    affine.for %j = 0 to 8 step 4 {
      %c_init = affine.vector_load %C[%i, %j] : memref<4x8xf32>, vector<4xf32>
      %c_1_init = affine.vector_load %C[%i + 1, %j] : memref<4x8xf32>, vector<4xf32>
      %c_final, %c_1_final = affine.for %k = 0 to 5 iter_args(%c = %c_init, %c_1 = %c_1_init) -> (vector<4xf32>, vector<4xf32>) {
        %a = affine.load %A[%i, %k] : memref<4x5xf32>
        %b = affine.vector_load %B[%k, %j] : memref<5x8xf32>, vector<4xf32>
        %a_vec = vector.broadcast %a : f32 to vector<4xf32>
        %p = arith.mulf %a_vec, %b : vector<4xf32>
        %s = arith.addf %c, %p : vector<4xf32>
        %a_1 = affine.load %A[%i + 1, %k] : memref<4x5xf32>
        %a_1_vec = vector.broadcast %a_1 : f32 to vector<4xf32>
        %p_1 = arith.mulf %a_1_vec, %b : vector<4xf32>
        %s_1 = arith.addf %c_1, %p_1 : vector<4xf32>
        affine.yield %s, %s_1 : vector<4xf32>, vector<4xf32>
      }
      affine.vector_store %c_final, %C[%i, %j] : memref<4x8xf32>, vector<4xf32>
      affine.vector_store %c_1_final, %C[%i + 1, %j] : memref<4x8xf32>, vector<4xf32>
    }
  }
  return
}
// ===== steps: %j vectorize=4, %j unroll-jam=2, %k carry, %i forward, %i parallelize
// Vectorize %j with 4 lanes (assumes distinct arguments)
// Unroll and jam %j by 2 (assumes distinct arguments)
// Carry 2 cells through the %k loop in iter_args (assumes distinct arguments)
// Remove redundant loads, dead stores and unused buffers
// Convert to affine.parallel (assumes distinct arguments)
func.func @kernel(%A: memref<4x5xf32>, %B: memref<5x8xf32>, %C: memref<4x8xf32>) {
  affine.parallel (%i) = (0) to (4) {
    %c_init = affine.vector_load %C[%i, 0] : memref<4x8xf32>, vector<4xf32>
    %c_1_init = affine.vector_load %C[%i, 4] : memref<4x8xf32>, vector<4xf32>
    %c_final, %c_1_final = affine.for %k = 0 to 5 iter_args(%c = %c_init, %c_1 = %c_1_init) -> (vector<4xf32>, vector<4xf32>) {
      %a = affine.load %A[%i, %k] : memref<4x5xf32>
      %b = affine.vector_load %B[%k, 0] : memref<5x8xf32>, vector<4xf32>
      %a_vec = vector.broadcast %a : f32 to vector<4xf32>
      %p = arith.mulf %a_vec, %b : vector<4xf32>
      %s = arith.addf %c, %p : vector<4xf32>
      %b_1 = affine.vector_load %B[%k, 4] : memref<5x8xf32>, vector<4xf32>
      %a_vec_1 = vector.broadcast %a : f32 to vector<4xf32>
      %p_1 = arith.mulf %a_vec_1, %b_1 : vector<4xf32>
      %s_1 = arith.addf %c_1, %p_1 : vector<4xf32>
      affine.yield %s, %s_1 : vector<4xf32>, vector<4xf32>
    }
    affine.vector_store %c_final, %C[%i, 0] : memref<4x8xf32>, vector<4xf32>
    affine.vector_store %c_1_final, %C[%i, 4] : memref<4x8xf32>, vector<4xf32>
  }
  return
}
