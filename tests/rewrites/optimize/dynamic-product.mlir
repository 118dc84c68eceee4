// There may be fewer rows than a tile has, so those past the last tile keep plain loops.
func.func @product(%A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %M = memref.dim %A, %c0 : memref<?x?xf32>
  %K = memref.dim %A, %c1 : memref<?x?xf32>
  %N = memref.dim %B, %c1 : memref<?x?xf32>
  affine.for %i = 0 to %M {
    affine.for %j = 0 to %N {
      affine.for %k = 0 to %K {
        %x = affine.load %A[%i, %k] : memref<?x?xf32>
        %y = affine.load %B[%k, %j] : memref<?x?xf32>
        %old = affine.load %C[%i, %j] : memref<?x?xf32>
        %p = arith.mulf %x, %y : f32
        %new = arith.addf %old, %p : f32
        affine.store %new, %C[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
// ===== optimize: all
// @product/%i split=%M - %M mod 4: splits the range of %i in two, for the next step
// @product/%i:2 interchange=0,2,1: puts the loops in the order (%i, %k, %j), for the next step
// @product/%i interchange=1,0,2: puts the loops in the order (%j, %i, %k), for the next step
// @product/%j tile=16,1: tiles %j and %i, for the next step
// @product/%j_tile/%i pack=%B,%j: copies a panel of %B in the order of its use, for the next step
// @product/%j_tile/%i unroll-jam=4: runs 4 iterations of %i side by side, for the next step
// @product/%j_tile/%i/%j/%k carry: keeps the sums of %k in iter_args, for the next step
// @product/%j_tile/%i/%j vectorize=16: runs %j in 16 lanes, for the next step
// @product/%j_tile/%i/%j:2 vectorize=4: runs %j in 4 lanes: the sums of a whole tile stay in vector registers (assumes distinct arguments)
// @product forward: removes redundant loads, dead stores and unused buffers
// There may be fewer rows than a tile has, so those past the last tile keep plain loops.
func.func @product(%A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %M = memref.dim %A, %c0 : memref<?x?xf32>
  %K = memref.dim %A, %c1 : memref<?x?xf32>
  %N = memref.dim %B, %c1 : memref<?x?xf32>
  affine.for %j_tile = 0 to %N step 16 {
    %B_packed = memref.alloc(%K) {alignment = 64 : i64} : memref<?x16xf32>
    affine.if affine_set<()[s0] : (s0 - 4 >= 0)>()[%M] {
      affine.for %k_pack = 0 to %K {
        affine.for %j_pack = affine_map<(d0) -> (d0)>(%j_tile) to min affine_map<(d0)[s0] -> (s0, d0 + 16)>(%j_tile)[%N] {
          %B_element = affine.load %B[%k_pack, %j_pack] : memref<?x?xf32>
          affine.store %B_element, %B_packed[%k_pack, %j_pack - %j_tile] : memref<?x16xf32>
        }
      }
    }
    affine.for %i = 0 to affine_map<()[s0] -> ((s0 floordiv 4) * 4)>()[%M] step 4 {
      affine.for %j = affine_map<(d0) -> (d0)>(%j_tile) to min affine_map<(d0)[s0] -> (s0 - 15, d0 + 16)>(%j_tile)[%N] step 16 {
        affine.if affine_set<()[s0] : (s0 - 1 >= 0)>()[%K] {
          %old_init = affine.vector_load %C[%i, %j] : memref<?x?xf32>, vector<16xf32>
          %old_1_init = affine.vector_load %C[%i + 1, %j] : memref<?x?xf32>, vector<16xf32>
          %old_2_init = affine.vector_load %C[%i + 2, %j] : memref<?x?xf32>, vector<16xf32>
          %old_3_init = affine.vector_load %C[%i + 3, %j] : memref<?x?xf32>, vector<16xf32>
          %old_final, %old_1_final, %old_2_final, %old_3_final = affine.for %k = 0 to %K iter_args(%old = %old_init, %old_1 = %old_1_init, %old_2 = %old_2_init, %old_3 = %old_3_init) -> (vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>) {
            %x = affine.load %A[%i, %k] : memref<?x?xf32>
            %y = affine.vector_load %B_packed[%k, %j - %j_tile] : memref<?x16xf32>, vector<16xf32>
            %x_vec = vector.broadcast %x : f32 to vector<16xf32>
            %p = arith.mulf %x_vec, %y : vector<16xf32>
            %new = arith.addf %old, %p : vector<16xf32>
            %x_1 = affine.load %A[%i + 1, %k] : memref<?x?xf32>
            %x_1_vec = vector.broadcast %x_1 : f32 to vector<16xf32>
            %p_1 = arith.mulf %x_1_vec, %y : vector<16xf32>
            %new_1 = arith.addf %old_1, %p_1 : vector<16xf32>
            %x_2 = affine.load %A[%i + 2, %k] : memref<?x?xf32>
            %x_2_vec = vector.broadcast %x_2 : f32 to vector<16xf32>
            %p_2 = arith.mulf %x_2_vec, %y : vector<16xf32>
            %new_2 = arith.addf %old_2, %p_2 : vector<16xf32>
            %x_3 = affine.load %A[%i + 3, %k] : memref<?x?xf32>
            %x_3_vec = vector.broadcast %x_3 : f32 to vector<16xf32>
            %p_3 = arith.mulf %x_3_vec, %y : vector<16xf32>
            %new_3 = arith.addf %old_3, %p_3 : vector<16xf32>
            affine.yield %new, %new_1, %new_2, %new_3 : vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>
          }
          affine.vector_store %old_final, %C[%i, %j] : memref<?x?xf32>, vector<16xf32>
          affine.vector_store %old_1_final, %C[%i + 1, %j] : memref<?x?xf32>, vector<16xf32>
          affine.vector_store %old_2_final, %C[%i + 2, %j] : memref<?x?xf32>, vector<16xf32>
          affine.vector_store %old_3_final, %C[%i + 3, %j] : memref<?x?xf32>, vector<16xf32>
        }
      }
      affine.for %j = affine_map<(d0)[s0] -> (d0 + ((s0 - d0) floordiv 16) * 16)>(%j_tile)[%N] to min affine_map<(d0)[s0] -> (s0 - 3, d0 + 16)>(%j_tile)[%N] step 4 {
        affine.if affine_set<()[s0] : (s0 - 1 >= 0)>()[%K] {
          %old_init = affine.vector_load %C[%i, %j] : memref<?x?xf32>, vector<4xf32>
          %old_1_init = affine.vector_load %C[%i + 1, %j] : memref<?x?xf32>, vector<4xf32>
          %old_2_init = affine.vector_load %C[%i + 2, %j] : memref<?x?xf32>, vector<4xf32>
          %old_3_init = affine.vector_load %C[%i + 3, %j] : memref<?x?xf32>, vector<4xf32>
          %old_final, %old_1_final, %old_2_final, %old_3_final = affine.for %k = 0 to %K iter_args(%old = %old_init, %old_1 = %old_1_init, %old_2 = %old_2_init, %old_3 = %old_3_init) -> (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>) {
            %x = affine.load %A[%i, %k] : memref<?x?xf32>
            %y = affine.vector_load %B_packed[%k, %j - %j_tile] : memref<?x16xf32>, vector<4xf32>
            %x_vec_1 = vector.broadcast %x : f32 to vector<4xf32>
            %p = arith.mulf %x_vec_1, %y : vector<4xf32>
            %new = arith.addf %old, %p : vector<4xf32>
            %x_1 = affine.load %A[%i + 1, %k] : memref<?x?xf32>
            %x_1_vec_1 = vector.broadcast %x_1 : f32 to vector<4xf32>
            %p_1 = arith.mulf %x_1_vec_1, %y : vector<4xf32>
            %new_1 = arith.addf %old_1, %p_1 : vector<4xf32>
            %x_2 = affine.load %A[%i + 2, %k] : memref<?x?xf32>
            %x_2_vec_1 = vector.broadcast %x_2 : f32 to vector<4xf32>
            %p_2 = arith.mulf %x_2_vec_1, %y : vector<4xf32>
            %new_2 = arith.addf %old_2, %p_2 : vector<4xf32>
            %x_3 = affine.load %A[%i + 3, %k] : memref<?x?xf32>
            %x_3_vec_1 = vector.broadcast %x_3 : f32 to vector<4xf32>
            %p_3 = arith.mulf %x_3_vec_1, %y : vector<4xf32>
            %new_3 = arith.addf %old_3, %p_3 : vector<4xf32>
            affine.yield %new, %new_1, %new_2, %new_3 : vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>
          }
          affine.vector_store %old_final, %C[%i, %j] : memref<?x?xf32>, vector<4xf32>
          affine.vector_store %old_1_final, %C[%i + 1, %j] : memref<?x?xf32>, vector<4xf32>
          affine.vector_store %old_2_final, %C[%i + 2, %j] : memref<?x?xf32>, vector<4xf32>
          affine.vector_store %old_3_final, %C[%i + 3, %j] : memref<?x?xf32>, vector<4xf32>
        }
      }
      affine.for %j = affine_map<(d0)[s0] -> (d0 + ((s0 - d0) floordiv 4) * 4)>(%j_tile)[%N] to min affine_map<(d0)[s0] -> (s0, d0 + 16)>(%j_tile)[%N] {
        affine.if affine_set<()[s0] : (s0 - 1 >= 0)>()[%K] {
          %old_init = affine.load %C[%i, %j] : memref<?x?xf32>
          %old_1_init = affine.load %C[%i + 1, %j] : memref<?x?xf32>
          %old_2_init = affine.load %C[%i + 2, %j] : memref<?x?xf32>
          %old_3_init = affine.load %C[%i + 3, %j] : memref<?x?xf32>
          %old_final, %old_1_final, %old_2_final, %old_3_final = affine.for %k = 0 to %K iter_args(%old = %old_init, %old_1 = %old_1_init, %old_2 = %old_2_init, %old_3 = %old_3_init) -> (f32, f32, f32, f32) {
            %x = affine.load %A[%i, %k] : memref<?x?xf32>
            %y = affine.load %B_packed[%k, %j - %j_tile] : memref<?x16xf32>
            %p = arith.mulf %x, %y : f32
            %new = arith.addf %old, %p : f32
            %x_1 = affine.load %A[%i + 1, %k] : memref<?x?xf32>
            %p_1 = arith.mulf %x_1, %y : f32
            %new_1 = arith.addf %old_1, %p_1 : f32
            %x_2 = affine.load %A[%i + 2, %k] : memref<?x?xf32>
            %p_2 = arith.mulf %x_2, %y : f32
            %new_2 = arith.addf %old_2, %p_2 : f32
            %x_3 = affine.load %A[%i + 3, %k] : memref<?x?xf32>
            %p_3 = arith.mulf %x_3, %y : f32
            %new_3 = arith.addf %old_3, %p_3 : f32
            affine.yield %new, %new_1, %new_2, %new_3 : f32, f32, f32, f32
          }
          affine.store %old_final, %C[%i, %j] : memref<?x?xf32>
          affine.store %old_1_final, %C[%i + 1, %j] : memref<?x?xf32>
          affine.store %old_2_final, %C[%i + 2, %j] : memref<?x?xf32>
          affine.store %old_3_final, %C[%i + 3, %j] : memref<?x?xf32>
        }
      }
    }
    memref.dealloc %B_packed : memref<?x16xf32>
  }
  affine.for %i = max affine_map<()[s0] -> (0, (s0 floordiv 4) * 4)>()[%M] to %M {
    affine.for %k = 0 to %K {
      affine.for %j = 0 to %N {
        %x = affine.load %A[%i, %k] : memref<?x?xf32>
        %y = affine.load %B[%k, %j] : memref<?x?xf32>
        %old = affine.load %C[%i, %j] : memref<?x?xf32>
        %p = arith.mulf %x, %y : f32
        %new = arith.addf %old, %p : f32
        affine.store %new, %C[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
