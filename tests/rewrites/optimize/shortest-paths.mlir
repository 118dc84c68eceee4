// The row changes the cell that it reads, but in one iteration only.
func.func @kernel(%D: memref<72x72xi32>) {
  affine.for %k = 0 to 72 {
    affine.for %i = 0 to 72 {
      affine.for %j = 0 to 72 {
        %a = affine.load %D[%i, %k] : memref<72x72xi32>
        %b = affine.load %D[%k, %j] : memref<72x72xi32>
        %old = affine.load %D[%i, %j] : memref<72x72xi32>
        %via = arith.addi %a, %b : i32
        %new = arith.minsi %old, %via : i32
        affine.store %new, %D[%i, %j] : memref<72x72xi32>
      }
    }
  }
  return
}
// ===== optimize: all
// @kernel/%k/%i unroll-jam=8: runs 8 iterations of %i side by side: values stay in registers between their uses
// @kernel/%k/%i/%j split=%k + 1: ends a first part of %j where it stores what it reads, for the next step
// @kernel/%k/%i/%j:2 vectorize=8: runs %j in 8 lanes, for the next step
// @kernel/%k/%i/%j vectorize=8: runs %j in 8 lanes: the compiler cannot rule out a dependence
// The row changes the cell that it reads, but in one iteration only.
func.func @kernel(%D: memref<72x72xi32>) {
  affine.for %k = 0 to 72 {
    affine.for %i = 0 to 72 step 8 {
      affine.for %j = 0 to affine_map<(d0) -> (d0 - 6)>(%k) step 8 {
        %a = affine.load %D[%i, %k] : memref<72x72xi32>
        %b = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old = affine.vector_load %D[%i, %j] : memref<72x72xi32>, vector<8xi32>
        %a_vec_1 = vector.broadcast %a : i32 to vector<8xi32>
        %via = arith.addi %a_vec_1, %b : vector<8xi32>
        %new = arith.minsi %old, %via : vector<8xi32>
        affine.vector_store %new, %D[%i, %j] : memref<72x72xi32>, vector<8xi32>
        %a_1 = affine.load %D[%i + 1, %k] : memref<72x72xi32>
        %b_1 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_1 = affine.vector_load %D[%i + 1, %j] : memref<72x72xi32>, vector<8xi32>
        %a_1_vec_1 = vector.broadcast %a_1 : i32 to vector<8xi32>
        %via_1 = arith.addi %a_1_vec_1, %b_1 : vector<8xi32>
        %new_1 = arith.minsi %old_1, %via_1 : vector<8xi32>
        affine.vector_store %new_1, %D[%i + 1, %j] : memref<72x72xi32>, vector<8xi32>
        %a_2 = affine.load %D[%i + 2, %k] : memref<72x72xi32>
        %b_2 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_2 = affine.vector_load %D[%i + 2, %j] : memref<72x72xi32>, vector<8xi32>
        %a_2_vec_1 = vector.broadcast %a_2 : i32 to vector<8xi32>
        %via_2 = arith.addi %a_2_vec_1, %b_2 : vector<8xi32>
        %new_2 = arith.minsi %old_2, %via_2 : vector<8xi32>
        affine.vector_store %new_2, %D[%i + 2, %j] : memref<72x72xi32>, vector<8xi32>
        %a_3 = affine.load %D[%i + 3, %k] : memref<72x72xi32>
        %b_3 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_3 = affine.vector_load %D[%i + 3, %j] : memref<72x72xi32>, vector<8xi32>
        %a_3_vec_1 = vector.broadcast %a_3 : i32 to vector<8xi32>
        %via_3 = arith.addi %a_3_vec_1, %b_3 : vector<8xi32>
        %new_3 = arith.minsi %old_3, %via_3 : vector<8xi32>
        affine.vector_store %new_3, %D[%i + 3, %j] : memref<72x72xi32>, vector<8xi32>
        %a_4 = affine.load %D[%i + 4, %k] : memref<72x72xi32>
        %b_4 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_4 = affine.vector_load %D[%i + 4, %j] : memref<72x72xi32>, vector<8xi32>
        %a_4_vec_1 = vector.broadcast %a_4 : i32 to vector<8xi32>
        %via_4 = arith.addi %a_4_vec_1, %b_4 : vector<8xi32>
        %new_4 = arith.minsi %old_4, %via_4 : vector<8xi32>
        affine.vector_store %new_4, %D[%i + 4, %j] : memref<72x72xi32>, vector<8xi32>
        %a_5 = affine.load %D[%i + 5, %k] : memref<72x72xi32>
        %b_5 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_5 = affine.vector_load %D[%i + 5, %j] : memref<72x72xi32>, vector<8xi32>
        %a_5_vec_1 = vector.broadcast %a_5 : i32 to vector<8xi32>
        %via_5 = arith.addi %a_5_vec_1, %b_5 : vector<8xi32>
        %new_5 = arith.minsi %old_5, %via_5 : vector<8xi32>
        affine.vector_store %new_5, %D[%i + 5, %j] : memref<72x72xi32>, vector<8xi32>
        %a_6 = affine.load %D[%i + 6, %k] : memref<72x72xi32>
        %b_6 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_6 = affine.vector_load %D[%i + 6, %j] : memref<72x72xi32>, vector<8xi32>
        %a_6_vec_1 = vector.broadcast %a_6 : i32 to vector<8xi32>
        %via_6 = arith.addi %a_6_vec_1, %b_6 : vector<8xi32>
        %new_6 = arith.minsi %old_6, %via_6 : vector<8xi32>
        affine.vector_store %new_6, %D[%i + 6, %j] : memref<72x72xi32>, vector<8xi32>
        %a_7 = affine.load %D[%i + 7, %k] : memref<72x72xi32>
        %b_7 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_7 = affine.vector_load %D[%i + 7, %j] : memref<72x72xi32>, vector<8xi32>
        %a_7_vec_1 = vector.broadcast %a_7 : i32 to vector<8xi32>
        %via_7 = arith.addi %a_7_vec_1, %b_7 : vector<8xi32>
        %new_7 = arith.minsi %old_7, %via_7 : vector<8xi32>
        affine.vector_store %new_7, %D[%i + 7, %j] : memref<72x72xi32>, vector<8xi32>
      }
      affine.for %j = affine_map<(d0) -> (((d0 + 1) floordiv 8) * 8)>(%k) to affine_map<(d0) -> (d0 + 1)>(%k) {
        %a = affine.load %D[%i, %k] : memref<72x72xi32>
        %b = affine.load %D[%k, %j] : memref<72x72xi32>
        %old = affine.load %D[%i, %j] : memref<72x72xi32>
        %via = arith.addi %a, %b : i32
        %new = arith.minsi %old, %via : i32
        affine.store %new, %D[%i, %j] : memref<72x72xi32>
        %a_1 = affine.load %D[%i + 1, %k] : memref<72x72xi32>
        %b_1 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_1 = affine.load %D[%i + 1, %j] : memref<72x72xi32>
        %via_1 = arith.addi %a_1, %b_1 : i32
        %new_1 = arith.minsi %old_1, %via_1 : i32
        affine.store %new_1, %D[%i + 1, %j] : memref<72x72xi32>
        %a_2 = affine.load %D[%i + 2, %k] : memref<72x72xi32>
        %b_2 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_2 = affine.load %D[%i + 2, %j] : memref<72x72xi32>
        %via_2 = arith.addi %a_2, %b_2 : i32
        %new_2 = arith.minsi %old_2, %via_2 : i32
        affine.store %new_2, %D[%i + 2, %j] : memref<72x72xi32>
        %a_3 = affine.load %D[%i + 3, %k] : memref<72x72xi32>
        %b_3 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_3 = affine.load %D[%i + 3, %j] : memref<72x72xi32>
        %via_3 = arith.addi %a_3, %b_3 : i32
        %new_3 = arith.minsi %old_3, %via_3 : i32
        affine.store %new_3, %D[%i + 3, %j] : memref<72x72xi32>
        %a_4 = affine.load %D[%i + 4, %k] : memref<72x72xi32>
        %b_4 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_4 = affine.load %D[%i + 4, %j] : memref<72x72xi32>
        %via_4 = arith.addi %a_4, %b_4 : i32
        %new_4 = arith.minsi %old_4, %via_4 : i32
        affine.store %new_4, %D[%i + 4, %j] : memref<72x72xi32>
        %a_5 = affine.load %D[%i + 5, %k] : memref<72x72xi32>
        %b_5 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_5 = affine.load %D[%i + 5, %j] : memref<72x72xi32>
        %via_5 = arith.addi %a_5, %b_5 : i32
        %new_5 = arith.minsi %old_5, %via_5 : i32
        affine.store %new_5, %D[%i + 5, %j] : memref<72x72xi32>
        %a_6 = affine.load %D[%i + 6, %k] : memref<72x72xi32>
        %b_6 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_6 = affine.load %D[%i + 6, %j] : memref<72x72xi32>
        %via_6 = arith.addi %a_6, %b_6 : i32
        %new_6 = arith.minsi %old_6, %via_6 : i32
        affine.store %new_6, %D[%i + 6, %j] : memref<72x72xi32>
        %a_7 = affine.load %D[%i + 7, %k] : memref<72x72xi32>
        %b_7 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_7 = affine.load %D[%i + 7, %j] : memref<72x72xi32>
        %via_7 = arith.addi %a_7, %b_7 : i32
        %new_7 = arith.minsi %old_7, %via_7 : i32
        affine.store %new_7, %D[%i + 7, %j] : memref<72x72xi32>
      }
      affine.for %j = affine_map<(d0) -> (d0 + 1)>(%k) to 65 step 8 {
        %a = affine.load %D[%i, %k] : memref<72x72xi32>
        %b = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old = affine.vector_load %D[%i, %j] : memref<72x72xi32>, vector<8xi32>
        %a_vec = vector.broadcast %a : i32 to vector<8xi32>
        %via = arith.addi %a_vec, %b : vector<8xi32>
        %new = arith.minsi %old, %via : vector<8xi32>
        affine.vector_store %new, %D[%i, %j] : memref<72x72xi32>, vector<8xi32>
        %a_1 = affine.load %D[%i + 1, %k] : memref<72x72xi32>
        %b_1 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_1 = affine.vector_load %D[%i + 1, %j] : memref<72x72xi32>, vector<8xi32>
        %a_1_vec = vector.broadcast %a_1 : i32 to vector<8xi32>
        %via_1 = arith.addi %a_1_vec, %b_1 : vector<8xi32>
        %new_1 = arith.minsi %old_1, %via_1 : vector<8xi32>
        affine.vector_store %new_1, %D[%i + 1, %j] : memref<72x72xi32>, vector<8xi32>
        %a_2 = affine.load %D[%i + 2, %k] : memref<72x72xi32>
        %b_2 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_2 = affine.vector_load %D[%i + 2, %j] : memref<72x72xi32>, vector<8xi32>
        %a_2_vec = vector.broadcast %a_2 : i32 to vector<8xi32>
        %via_2 = arith.addi %a_2_vec, %b_2 : vector<8xi32>
        %new_2 = arith.minsi %old_2, %via_2 : vector<8xi32>
        affine.vector_store %new_2, %D[%i + 2, %j] : memref<72x72xi32>, vector<8xi32>
        %a_3 = affine.load %D[%i + 3, %k] : memref<72x72xi32>
        %b_3 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_3 = affine.vector_load %D[%i + 3, %j] : memref<72x72xi32>, vector<8xi32>
        %a_3_vec = vector.broadcast %a_3 : i32 to vector<8xi32>
        %via_3 = arith.addi %a_3_vec, %b_3 : vector<8xi32>
        %new_3 = arith.minsi %old_3, %via_3 : vector<8xi32>
        affine.vector_store %new_3, %D[%i + 3, %j] : memref<72x72xi32>, vector<8xi32>
        %a_4 = affine.load %D[%i + 4, %k] : memref<72x72xi32>
        %b_4 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_4 = affine.vector_load %D[%i + 4, %j] : memref<72x72xi32>, vector<8xi32>
        %a_4_vec = vector.broadcast %a_4 : i32 to vector<8xi32>
        %via_4 = arith.addi %a_4_vec, %b_4 : vector<8xi32>
        %new_4 = arith.minsi %old_4, %via_4 : vector<8xi32>
        affine.vector_store %new_4, %D[%i + 4, %j] : memref<72x72xi32>, vector<8xi32>
        %a_5 = affine.load %D[%i + 5, %k] : memref<72x72xi32>
        %b_5 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_5 = affine.vector_load %D[%i + 5, %j] : memref<72x72xi32>, vector<8xi32>
        %a_5_vec = vector.broadcast %a_5 : i32 to vector<8xi32>
        %via_5 = arith.addi %a_5_vec, %b_5 : vector<8xi32>
        %new_5 = arith.minsi %old_5, %via_5 : vector<8xi32>
        affine.vector_store %new_5, %D[%i + 5, %j] : memref<72x72xi32>, vector<8xi32>
        %a_6 = affine.load %D[%i + 6, %k] : memref<72x72xi32>
        %b_6 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_6 = affine.vector_load %D[%i + 6, %j] : memref<72x72xi32>, vector<8xi32>
        %a_6_vec = vector.broadcast %a_6 : i32 to vector<8xi32>
        %via_6 = arith.addi %a_6_vec, %b_6 : vector<8xi32>
        %new_6 = arith.minsi %old_6, %via_6 : vector<8xi32>
        affine.vector_store %new_6, %D[%i + 6, %j] : memref<72x72xi32>, vector<8xi32>
        %a_7 = affine.load %D[%i + 7, %k] : memref<72x72xi32>
        %b_7 = affine.vector_load %D[%k, %j] : memref<72x72xi32>, vector<8xi32>
        %old_7 = affine.vector_load %D[%i + 7, %j] : memref<72x72xi32>, vector<8xi32>
        %a_7_vec = vector.broadcast %a_7 : i32 to vector<8xi32>
        %via_7 = arith.addi %a_7_vec, %b_7 : vector<8xi32>
        %new_7 = arith.minsi %old_7, %via_7 : vector<8xi32>
        affine.vector_store %new_7, %D[%i + 7, %j] : memref<72x72xi32>, vector<8xi32>
      }
      affine.for %j = affine_map<(d0) -> (d0 + ((71 - d0) floordiv 8) * 8 + 1)>(%k) to 72 {
        %a = affine.load %D[%i, %k] : memref<72x72xi32>
        %b = affine.load %D[%k, %j] : memref<72x72xi32>
        %old = affine.load %D[%i, %j] : memref<72x72xi32>
        %via = arith.addi %a, %b : i32
        %new = arith.minsi %old, %via : i32
        affine.store %new, %D[%i, %j] : memref<72x72xi32>
        %a_1 = affine.load %D[%i + 1, %k] : memref<72x72xi32>
        %b_1 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_1 = affine.load %D[%i + 1, %j] : memref<72x72xi32>
        %via_1 = arith.addi %a_1, %b_1 : i32
        %new_1 = arith.minsi %old_1, %via_1 : i32
        affine.store %new_1, %D[%i + 1, %j] : memref<72x72xi32>
        %a_2 = affine.load %D[%i + 2, %k] : memref<72x72xi32>
        %b_2 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_2 = affine.load %D[%i + 2, %j] : memref<72x72xi32>
        %via_2 = arith.addi %a_2, %b_2 : i32
        %new_2 = arith.minsi %old_2, %via_2 : i32
        affine.store %new_2, %D[%i + 2, %j] : memref<72x72xi32>
        %a_3 = affine.load %D[%i + 3, %k] : memref<72x72xi32>
        %b_3 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_3 = affine.load %D[%i + 3, %j] : memref<72x72xi32>
        %via_3 = arith.addi %a_3, %b_3 : i32
        %new_3 = arith.minsi %old_3, %via_3 : i32
        affine.store %new_3, %D[%i + 3, %j] : memref<72x72xi32>
        %a_4 = affine.load %D[%i + 4, %k] : memref<72x72xi32>
        %b_4 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_4 = affine.load %D[%i + 4, %j] : memref<72x72xi32>
        %via_4 = arith.addi %a_4, %b_4 : i32
        %new_4 = arith.minsi %old_4, %via_4 : i32
        affine.store %new_4, %D[%i + 4, %j] : memref<72x72xi32>
        %a_5 = affine.load %D[%i + 5, %k] : memref<72x72xi32>
        %b_5 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_5 = affine.load %D[%i + 5, %j] : memref<72x72xi32>
        %via_5 = arith.addi %a_5, %b_5 : i32
        %new_5 = arith.minsi %old_5, %via_5 : i32
        affine.store %new_5, %D[%i + 5, %j] : memref<72x72xi32>
        %a_6 = affine.load %D[%i + 6, %k] : memref<72x72xi32>
        %b_6 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_6 = affine.load %D[%i + 6, %j] : memref<72x72xi32>
        %via_6 = arith.addi %a_6, %b_6 : i32
        %new_6 = arith.minsi %old_6, %via_6 : i32
        affine.store %new_6, %D[%i + 6, %j] : memref<72x72xi32>
        %a_7 = affine.load %D[%i + 7, %k] : memref<72x72xi32>
        %b_7 = affine.load %D[%k, %j] : memref<72x72xi32>
        %old_7 = affine.load %D[%i + 7, %j] : memref<72x72xi32>
        %via_7 = arith.addi %a_7, %b_7 : i32
        %new_7 = arith.minsi %old_7, %via_7 : i32
        affine.store %new_7, %D[%i + 7, %j] : memref<72x72xi32>
      }
    }
  }
  return
}
