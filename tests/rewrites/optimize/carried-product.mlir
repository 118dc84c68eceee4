// The sum is in iter_args already, and stays there.
func.func @kernel(%A: memref<32x48xf32>, %B: memref<48x32xf32>, %C: memref<32x32xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to 32 {
      %sum = affine.for %k = 0 to 48 iter_args(%old = %zero) -> f32 {
        %x = affine.load %A[%i, %k] : memref<32x48xf32>
        %y = affine.load %B[%k, %j] : memref<48x32xf32>
        %p = arith.mulf %x, %y : f32
        %new = arith.addf %old, %p : f32
        affine.yield %new : f32
      }
      affine.store %sum, %C[%i, %j] : memref<32x32xf32>
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i interchange: puts the loops in the order (%j, %i), for the next step
// @kernel/%j tile=16,1: tiles %j and %i, for the next step
// @kernel/%j_tile/%i unroll-jam=4: runs 4 iterations of %i side by side, for the next step
// @kernel/%j_tile/%i/%j vectorize=16: runs %j in 16 lanes: the sums of a whole tile stay in vector registers (assumes distinct arguments)
// @kernel forward: removes redundant loads, dead stores and unused buffers
// The sum is in iter_args already, and stays there.
func.func @kernel(%A: memref<32x48xf32>, %B: memref<48x32xf32>, %C: memref<32x32xf32>) {
  %zero = arith.constant 0.0 : f32
  %zero_vec = vector.broadcast %zero : f32 to vector<16xf32>
  affine.for %j_tile = 0 to 32 step 16 {
    affine.for %i = 0 to 32 step 4 {
      %sum, %sum_1, %sum_2, %sum_3 = affine.for %k = 0 to 48 iter_args(%old = %zero_vec, %old_1 = %zero_vec, %old_2 = %zero_vec, %old_3 = %zero_vec) -> (vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>) {
        %x = affine.load %A[%i, %k] : memref<32x48xf32>
        %y = affine.vector_load %B[%k, %j_tile] : memref<48x32xf32>, vector<16xf32>
        %x_vec = vector.broadcast %x : f32 to vector<16xf32>
        %p = arith.mulf %x_vec, %y : vector<16xf32>
        %new = arith.addf %old, %p : vector<16xf32>
        %x_1 = affine.load %A[%i + 1, %k] : memref<32x48xf32>
        %x_1_vec = vector.broadcast %x_1 : f32 to vector<16xf32>
        %p_1 = arith.mulf %x_1_vec, %y : vector<16xf32>
        %new_1 = arith.addf %old_1, %p_1 : vector<16xf32>
        %x_2 = affine.load %A[%i + 2, %k] : memref<32x48xf32>
        %x_2_vec = vector.broadcast %x_2 : f32 to vector<16xf32>
        %p_2 = arith.mulf %x_2_vec, %y : vector<16xf32>
        %new_2 = arith.addf %old_2, %p_2 : vector<16xf32>
        %x_3 = affine.load %A[%i + 3, %k] : memref<32x48xf32>
        %x_3_vec = vector.broadcast %x_3 : f32 to vector<16xf32>
        %p_3 = arith.mulf %x_3_vec, %y : vector<16xf32>
        %new_3 = arith.addf %old_3, %p_3 : vector<16xf32>
        affine.yield %new, %new_1, %new_2, %new_3 : vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>
      }
      affine.vector_store %sum, %C[%i, %j_tile] : memref<32x32xf32>, vector<16xf32>
      affine.vector_store %sum_1, %C[%i + 1, %j_tile] : memref<32x32xf32>, vector<16xf32>
      affine.vector_store %sum_2, %C[%i + 2, %j_tile] : memref<32x32xf32>, vector<16xf32>
      affine.vector_store %sum_3, %C[%i + 3, %j_tile] : memref<32x32xf32>, vector<16xf32>
    }
  }
  return
}
