// B is walked down its columns, so it is packed. Rows and columns are left over.
func.func @kernel(%A: memref<37x24xf32>, %B: memref<44x24xf32>, %C: memref<37x44xf32>) {
  affine.for %i = 0 to 37 {
    affine.for %j = 0 to 44 {
      affine.for %k = 0 to 24 {
        %x = affine.load %A[%i, %k] : memref<37x24xf32>
        %y = affine.load %B[%j, %k] : memref<44x24xf32>
        %old = affine.load %C[%i, %j] : memref<37x44xf32>
        %p = arith.mulf %x, %y : f32
        %new = arith.addf %old, %p : f32
        affine.store %new, %C[%i, %j] : memref<37x44xf32>
      }
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i interchange=1,0,2: puts the loops in the order (%j, %i, %k), for the next step
// @kernel/%j tile=16,1: tiles %j and %i, for the next step
// @kernel/%j_tile peel: splits off the iterations of %j_tile that differ, for the next step
// @kernel/%i pack=%B,%j: copies a panel of %B in the order of its use, for the next step
// @kernel/%j_tile/%i pack=%B,%j: copies a panel of %B in the order of its use, for the next step
// @kernel/%i unroll-jam=4: runs 4 iterations of %i side by side, for the next step
// @kernel/%j_tile/%i unroll-jam=4: runs 4 iterations of %i side by side, for the next step
// @kernel/%j/%k carry: keeps the sums of %k in iter_args, for the next step
// @kernel/%i/%j/%k carry: keeps the sums of %k in iter_args, for the next step
// @kernel/%j_tile/%j/%k carry: keeps the sums of %k in iter_args, for the next step
// @kernel/%j_tile/%i/%j/%k carry: keeps the sums of %k in iter_args, for the next step
// @kernel/%j vectorize=8: runs %j in 8 lanes, for the next step
// @kernel/%i/%j vectorize=8: runs %j in 8 lanes, for the next step
// @kernel/%j_tile/%j vectorize=16: runs %j in 16 lanes, for the next step
// @kernel/%j_tile/%i/%j vectorize=16: runs %j in 16 lanes, for the next step
// @kernel/%j:2 vectorize=4: runs %j in 4 lanes, for the next step
// @kernel/%i/%j:2 vectorize=4: runs %j in 4 lanes: the sums of a whole tile stay in vector registers (assumes distinct arguments)
// @kernel forward: removes redundant loads, dead stores and unused buffers
// @kernel/%j fuse=%k_pack: at depth 2, running the first nest serially in %k: %B_packed is read right after being written (assumes distinct arguments)
// @kernel/%j:2 fuse=%j: at depth 1: %B_packed is read right after being written (assumes distinct arguments)
// @kernel/%j/%k:2 fuse=%k: at depth 1: %B_packed is read right after being written (assumes distinct arguments)
// @kernel forward: removes redundant loads, dead stores and unused buffers
// @kernel/%j_tile/%k fuse=%k_pack_1: at depth 1, running the first nest serially in %k: %B_packed_1 is read right after being written (assumes distinct arguments)
// B is walked down its columns, so it is packed. Rows and columns are left over.
func.func @kernel(%A: memref<37x24xf32>, %B: memref<44x24xf32>, %C: memref<37x44xf32>) {
  affine.for %j_tile = 0 to 29 step 16 {
    %B_packed_1 = memref.alloc() {alignment = 64 : i64} : memref<24x16xf32>
    %old_init = affine.vector_load %C[36, %j_tile] : memref<37x44xf32>, vector<16xf32>
    %old_final = affine.for %k = 0 to 24 iter_args(%old = %old_init) -> (vector<16xf32>) {
      affine.for %j_pack_1 = affine_map<(d0) -> (d0)>(%j_tile) to affine_map<(d0) -> (d0 + 16)>(%j_tile) {
        %B_element_1 = affine.load %B[%j_pack_1, %k] : memref<44x24xf32>
        affine.store %B_element_1, %B_packed_1[%k, %j_pack_1 - %j_tile] : memref<24x16xf32>
      }
      %x = affine.load %A[36, %k] : memref<37x24xf32>
      %y = affine.vector_load %B_packed_1[%k, 0] : memref<24x16xf32>, vector<16xf32>
      %x_vec_2 = vector.broadcast %x : f32 to vector<16xf32>
      %p = arith.mulf %x_vec_2, %y : vector<16xf32>
      %new = arith.addf %old, %p : vector<16xf32>
      affine.yield %new : vector<16xf32>
    }
    affine.for %i = 0 to 34 step 4 {
      %old_init_1 = affine.vector_load %C[%i, %j_tile] : memref<37x44xf32>, vector<16xf32>
      %old_1_init = affine.vector_load %C[%i + 1, %j_tile] : memref<37x44xf32>, vector<16xf32>
      %old_2_init = affine.vector_load %C[%i + 2, %j_tile] : memref<37x44xf32>, vector<16xf32>
      %old_3_init = affine.vector_load %C[%i + 3, %j_tile] : memref<37x44xf32>, vector<16xf32>
      %old_final_1, %old_1_final, %old_2_final, %old_3_final = affine.for %k = 0 to 24 iter_args(%old = %old_init_1, %old_1 = %old_1_init, %old_2 = %old_2_init, %old_3 = %old_3_init) -> (vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>) {
        %x = affine.load %A[%i, %k] : memref<37x24xf32>
        %y = affine.vector_load %B_packed_1[%k, 0] : memref<24x16xf32>, vector<16xf32>
        %x_vec_3 = vector.broadcast %x : f32 to vector<16xf32>
        %p = arith.mulf %x_vec_3, %y : vector<16xf32>
        %new = arith.addf %old, %p : vector<16xf32>
        %x_1 = affine.load %A[%i + 1, %k] : memref<37x24xf32>
        %x_1_vec_1 = vector.broadcast %x_1 : f32 to vector<16xf32>
        %p_1 = arith.mulf %x_1_vec_1, %y : vector<16xf32>
        %new_1 = arith.addf %old_1, %p_1 : vector<16xf32>
        %x_2 = affine.load %A[%i + 2, %k] : memref<37x24xf32>
        %x_2_vec_1 = vector.broadcast %x_2 : f32 to vector<16xf32>
        %p_2 = arith.mulf %x_2_vec_1, %y : vector<16xf32>
        %new_2 = arith.addf %old_2, %p_2 : vector<16xf32>
        %x_3 = affine.load %A[%i + 3, %k] : memref<37x24xf32>
        %x_3_vec_1 = vector.broadcast %x_3 : f32 to vector<16xf32>
        %p_3 = arith.mulf %x_3_vec_1, %y : vector<16xf32>
        %new_3 = arith.addf %old_3, %p_3 : vector<16xf32>
        affine.yield %new, %new_1, %new_2, %new_3 : vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>
      }
      affine.vector_store %old_final_1, %C[%i, %j_tile] : memref<37x44xf32>, vector<16xf32>
      affine.vector_store %old_1_final, %C[%i + 1, %j_tile] : memref<37x44xf32>, vector<16xf32>
      affine.vector_store %old_2_final, %C[%i + 2, %j_tile] : memref<37x44xf32>, vector<16xf32>
      affine.vector_store %old_3_final, %C[%i + 3, %j_tile] : memref<37x44xf32>, vector<16xf32>
    }
    affine.vector_store %old_final, %C[36, %j_tile] : memref<37x44xf32>, vector<16xf32>
    memref.dealloc %B_packed_1 : memref<24x16xf32>
  }
  %B_packed = memref.alloc() {alignment = 64 : i64} : memref<24x12xf32>
  affine.for %j = 40 to 44 step 4 {
    %old_init_1 = affine.vector_load %C[36, 32] : memref<37x44xf32>, vector<8xf32>
    %old_init = affine.vector_load %C[36, %j] : memref<37x44xf32>, vector<4xf32>
    %old_final_1, %old_final = affine.for %k = 0 to 24 iter_args(%old_1 = %old_init_1, %old = %old_init) -> (vector<8xf32>, vector<4xf32>) {
      affine.for %j_pack = 32 to 44 {
        %B_element = affine.load %B[%j_pack, %k] : memref<44x24xf32>
        affine.store %B_element, %B_packed[%k, %j_pack - 32] : memref<24x12xf32>
      }
      %x_1 = affine.load %A[36, %k] : memref<37x24xf32>
      %y_1 = affine.vector_load %B_packed[%k, 0] : memref<24x12xf32>, vector<8xf32>
      %x_vec = vector.broadcast %x_1 : f32 to vector<8xf32>
      %p_1 = arith.mulf %x_vec, %y_1 : vector<8xf32>
      %new_1 = arith.addf %old_1, %p_1 : vector<8xf32>
      %y = affine.vector_load %B_packed[%k, %j - 32] : memref<24x12xf32>, vector<4xf32>
      %x_vec_4 = vector.broadcast %x_1 : f32 to vector<4xf32>
      %p = arith.mulf %x_vec_4, %y : vector<4xf32>
      %new = arith.addf %old, %p : vector<4xf32>
      affine.yield %new_1, %new : vector<8xf32>, vector<4xf32>
    }
    affine.vector_store %old_final_1, %C[36, 32] : memref<37x44xf32>, vector<8xf32>
    affine.vector_store %old_final, %C[36, %j] : memref<37x44xf32>, vector<4xf32>
  }
  affine.for %i = 0 to 34 step 4 {
    affine.for %j = 32 to 40 step 8 {
      %old_init = affine.vector_load %C[%i, %j] : memref<37x44xf32>, vector<8xf32>
      %old_1_init = affine.vector_load %C[%i + 1, %j] : memref<37x44xf32>, vector<8xf32>
      %old_2_init = affine.vector_load %C[%i + 2, %j] : memref<37x44xf32>, vector<8xf32>
      %old_3_init = affine.vector_load %C[%i + 3, %j] : memref<37x44xf32>, vector<8xf32>
      %old_final, %old_1_final, %old_2_final, %old_3_final = affine.for %k = 0 to 24 iter_args(%old = %old_init, %old_1 = %old_1_init, %old_2 = %old_2_init, %old_3 = %old_3_init) -> (vector<8xf32>, vector<8xf32>, vector<8xf32>, vector<8xf32>) {
        %x = affine.load %A[%i, %k] : memref<37x24xf32>
        %y = affine.vector_load %B_packed[%k, %j - 32] : memref<24x12xf32>, vector<8xf32>
        %x_vec_1 = vector.broadcast %x : f32 to vector<8xf32>
        %p = arith.mulf %x_vec_1, %y : vector<8xf32>
        %new = arith.addf %old, %p : vector<8xf32>
        %x_1 = affine.load %A[%i + 1, %k] : memref<37x24xf32>
        %x_1_vec = vector.broadcast %x_1 : f32 to vector<8xf32>
        %p_1 = arith.mulf %x_1_vec, %y : vector<8xf32>
        %new_1 = arith.addf %old_1, %p_1 : vector<8xf32>
        %x_2 = affine.load %A[%i + 2, %k] : memref<37x24xf32>
        %x_2_vec = vector.broadcast %x_2 : f32 to vector<8xf32>
        %p_2 = arith.mulf %x_2_vec, %y : vector<8xf32>
        %new_2 = arith.addf %old_2, %p_2 : vector<8xf32>
        %x_3 = affine.load %A[%i + 3, %k] : memref<37x24xf32>
        %x_3_vec = vector.broadcast %x_3 : f32 to vector<8xf32>
        %p_3 = arith.mulf %x_3_vec, %y : vector<8xf32>
        %new_3 = arith.addf %old_3, %p_3 : vector<8xf32>
        affine.yield %new, %new_1, %new_2, %new_3 : vector<8xf32>, vector<8xf32>, vector<8xf32>, vector<8xf32>
      }
      affine.vector_store %old_final, %C[%i, %j] : memref<37x44xf32>, vector<8xf32>
      affine.vector_store %old_1_final, %C[%i + 1, %j] : memref<37x44xf32>, vector<8xf32>
      affine.vector_store %old_2_final, %C[%i + 2, %j] : memref<37x44xf32>, vector<8xf32>
      affine.vector_store %old_3_final, %C[%i + 3, %j] : memref<37x44xf32>, vector<8xf32>
    }
    %old_init = affine.vector_load %C[%i, 40] : memref<37x44xf32>, vector<4xf32>
    %old_1_init = affine.vector_load %C[%i + 1, 40] : memref<37x44xf32>, vector<4xf32>
    %old_2_init = affine.vector_load %C[%i + 2, 40] : memref<37x44xf32>, vector<4xf32>
    %old_3_init = affine.vector_load %C[%i + 3, 40] : memref<37x44xf32>, vector<4xf32>
    %old_final, %old_1_final, %old_2_final, %old_3_final = affine.for %k = 0 to 24 iter_args(%old = %old_init, %old_1 = %old_1_init, %old_2 = %old_2_init, %old_3 = %old_3_init) -> (vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>) {
      %x = affine.load %A[%i, %k] : memref<37x24xf32>
      %y = affine.vector_load %B_packed[%k, 8] : memref<24x12xf32>, vector<4xf32>
      %x_vec_5 = vector.broadcast %x : f32 to vector<4xf32>
      %p = arith.mulf %x_vec_5, %y : vector<4xf32>
      %new = arith.addf %old, %p : vector<4xf32>
      %x_1 = affine.load %A[%i + 1, %k] : memref<37x24xf32>
      %x_1_vec_2 = vector.broadcast %x_1 : f32 to vector<4xf32>
      %p_1 = arith.mulf %x_1_vec_2, %y : vector<4xf32>
      %new_1 = arith.addf %old_1, %p_1 : vector<4xf32>
      %x_2 = affine.load %A[%i + 2, %k] : memref<37x24xf32>
      %x_2_vec_2 = vector.broadcast %x_2 : f32 to vector<4xf32>
      %p_2 = arith.mulf %x_2_vec_2, %y : vector<4xf32>
      %new_2 = arith.addf %old_2, %p_2 : vector<4xf32>
      %x_3 = affine.load %A[%i + 3, %k] : memref<37x24xf32>
      %x_3_vec_2 = vector.broadcast %x_3 : f32 to vector<4xf32>
      %p_3 = arith.mulf %x_3_vec_2, %y : vector<4xf32>
      %new_3 = arith.addf %old_3, %p_3 : vector<4xf32>
      affine.yield %new, %new_1, %new_2, %new_3 : vector<4xf32>, vector<4xf32>, vector<4xf32>, vector<4xf32>
    }
    affine.vector_store %old_final, %C[%i, 40] : memref<37x44xf32>, vector<4xf32>
    affine.vector_store %old_1_final, %C[%i + 1, 40] : memref<37x44xf32>, vector<4xf32>
    affine.vector_store %old_2_final, %C[%i + 2, 40] : memref<37x44xf32>, vector<4xf32>
    affine.vector_store %old_3_final, %C[%i + 3, 40] : memref<37x44xf32>, vector<4xf32>
  }
  memref.dealloc %B_packed : memref<24x12xf32>
  return
}
