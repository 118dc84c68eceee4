// A call keeps the end of the sum out of vectors, so the sum goes to memory first.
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
      %wave = math.sin %sum : f32
      affine.store %wave, %C[%i, %j] : memref<32x32xf32>
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i/%j/%k spill: keeps the sum of %k in memory, for the next step
// @kernel/%i distribute: splits the body of %i, for the next step
// @kernel/%i:2 interchange=1,0,2: puts the loops in the order (%j, %i, %k), for the next step
// @kernel/%j tile=16,1: tiles %j and %i, for the next step
// @kernel/%j_tile/%i unroll-jam=4: runs 4 iterations of %i side by side, for the next step
// @kernel/%j_tile/%i/%j/%k carry: keeps the sums of %k in iter_args, for the next step
// @kernel/%j_tile/%i/%j vectorize=16: runs %j in 16 lanes: the sums of a whole tile stay in vector registers (assumes distinct arguments)
// @kernel forward: removes redundant loads, dead stores and unused buffers
// A call keeps the end of the sum out of vectors, so the sum goes to memory first.
func.func @kernel(%A: memref<32x48xf32>, %B: memref<48x32xf32>, %C: memref<32x32xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to 32 {
      affine.store %zero, %C[%i, %j] : memref<32x32xf32>
    }
  }
  affine.for %j_tile = 0 to 32 step 16 {
    affine.for %i = 0 to 32 step 4 {
      %old_init = affine.vector_load %C[%i, %j_tile] : memref<32x32xf32>, vector<16xf32>
      %old_1_init = affine.vector_load %C[%i + 1, %j_tile] : memref<32x32xf32>, vector<16xf32>
      %old_2_init = affine.vector_load %C[%i + 2, %j_tile] : memref<32x32xf32>, vector<16xf32>
      %old_3_init = affine.vector_load %C[%i + 3, %j_tile] : memref<32x32xf32>, vector<16xf32>
      %old_final, %old_1_final, %old_2_final, %old_3_final = affine.for %k = 0 to 48 iter_args(%old = %old_init, %old_1 = %old_1_init, %old_2 = %old_2_init, %old_3 = %old_3_init) -> (vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>) {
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
      affine.vector_store %old_final, %C[%i, %j_tile] : memref<32x32xf32>, vector<16xf32>
      affine.vector_store %old_1_final, %C[%i + 1, %j_tile] : memref<32x32xf32>, vector<16xf32>
      affine.vector_store %old_2_final, %C[%i + 2, %j_tile] : memref<32x32xf32>, vector<16xf32>
      affine.vector_store %old_3_final, %C[%i + 3, %j_tile] : memref<32x32xf32>, vector<16xf32>
    }
  }
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to 32 {
      %sum = affine.load %C[%i, %j] : memref<32x32xf32>
      %wave = math.sin %sum : f32
      affine.store %wave, %C[%i, %j] : memref<32x32xf32>
    }
  }
  return
}
