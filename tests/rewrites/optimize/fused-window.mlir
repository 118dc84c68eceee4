// One cell holds the sums of two loops, as a fusion leaves a convolution.
func.func @kernel(%A: memref<18x16xf32>, %W: memref<3x16x32xf32>, %O: memref<16x32xf32>) {
  %zero = arith.constant 0.0 : f32
  %cell = memref.alloca() : memref<f32>
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 32 {
      affine.store %zero, %cell[] : memref<f32>
      affine.for %u = 0 to 3 {
        affine.for %k = 0 to 16 {
          %x = affine.load %A[%i + %u, %k] : memref<18x16xf32>
          %y = affine.load %W[%u, %k, %j] : memref<3x16x32xf32>
          %old = affine.load %cell[] : memref<f32>
          %p = arith.mulf %x, %y : f32
          %new = arith.addf %old, %p : f32
          affine.store %new, %cell[] : memref<f32>
        }
      }
      %sum = affine.load %cell[] : memref<f32>
      affine.store %sum, %O[%i, %j] : memref<16x32xf32>
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i/%j/%u/%k/%old carry: keeps %cell[] in iter_args, for the next step
// @kernel/%i/%j/%u/%old_init carry: keeps %cell[] in iter_args, for the next step
// @kernel forward: removes redundant loads, dead stores and unused buffers
// @kernel/%i interchange: puts the loops in the order (%j, %i), for the next step
// @kernel/%j tile=16,1: tiles %j and %i, for the next step
// @kernel/%j_tile/%i unroll-jam=4: runs 4 iterations of %i side by side, for the next step
// @kernel/%j_tile/%i/%j vectorize=16: runs %j in 16 lanes: the sums of a whole tile stay in vector registers (assumes distinct arguments)
// @kernel forward: removes redundant loads, dead stores and unused buffers
// One cell holds the sums of two loops, as a fusion leaves a convolution.
func.func @kernel(%A: memref<18x16xf32>, %W: memref<3x16x32xf32>, %O: memref<16x32xf32>) {
  %zero = arith.constant 0.0 : f32
  %zero_vec = vector.broadcast %zero : f32 to vector<16xf32>
  affine.for %j_tile = 0 to 32 step 16 {
    affine.for %i = 0 to 16 step 4 {
      %old_init_final, %old_init_final_1, %old_init_final_2, %old_init_final_3 = affine.for %u = 0 to 3 iter_args(%old_init = %zero_vec, %old_init_1 = %zero_vec, %old_init_2 = %zero_vec, %old_init_3 = %zero_vec) -> (vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>) {
        %old_final, %old_final_1, %old_final_2, %old_final_3 = affine.for %k = 0 to 16 iter_args(%old = %old_init, %old_1 = %old_init_1, %old_2 = %old_init_2, %old_3 = %old_init_3) -> (vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>) {
          %x = affine.load %A[%i + %u, %k] : memref<18x16xf32>
          %y = affine.vector_load %W[%u, %k, %j_tile] : memref<3x16x32xf32>, vector<16xf32>
          %x_vec = vector.broadcast %x : f32 to vector<16xf32>
          %p = arith.mulf %x_vec, %y : vector<16xf32>
          %new = arith.addf %old, %p : vector<16xf32>
          %x_1 = affine.load %A[%i + %u + 1, %k] : memref<18x16xf32>
          %x_1_vec = vector.broadcast %x_1 : f32 to vector<16xf32>
          %p_1 = arith.mulf %x_1_vec, %y : vector<16xf32>
          %new_1 = arith.addf %old_1, %p_1 : vector<16xf32>
          %x_2 = affine.load %A[%i + %u + 2, %k] : memref<18x16xf32>
          %x_2_vec = vector.broadcast %x_2 : f32 to vector<16xf32>
          %p_2 = arith.mulf %x_2_vec, %y : vector<16xf32>
          %new_2 = arith.addf %old_2, %p_2 : vector<16xf32>
          %x_3 = affine.load %A[%i + %u + 3, %k] : memref<18x16xf32>
          %x_3_vec = vector.broadcast %x_3 : f32 to vector<16xf32>
          %p_3 = arith.mulf %x_3_vec, %y : vector<16xf32>
          %new_3 = arith.addf %old_3, %p_3 : vector<16xf32>
          affine.yield %new, %new_1, %new_2, %new_3 : vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>
        }
        affine.yield %old_final, %old_final_1, %old_final_2, %old_final_3 : vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>
      }
      affine.vector_store %old_init_final, %O[%i, %j_tile] : memref<16x32xf32>, vector<16xf32>
      affine.vector_store %old_init_final_1, %O[%i + 1, %j_tile] : memref<16x32xf32>, vector<16xf32>
      affine.vector_store %old_init_final_2, %O[%i + 2, %j_tile] : memref<16x32xf32>, vector<16xf32>
      affine.vector_store %old_init_final_3, %O[%i + 3, %j_tile] : memref<16x32xf32>, vector<16xf32>
    }
  }
  return
}
