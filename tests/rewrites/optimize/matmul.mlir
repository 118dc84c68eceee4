func.func @kernel(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.store %zero, %c[%i, %j] : memref<64x64xf32>
      // One row times one column.
      affine.for %k = 0 to 64 {
        %x = affine.load %a[%i, %k] : memref<64x64xf32>
        %y = affine.load %b[%k, %j] : memref<64x64xf32>
        %old = affine.load %c[%i, %j] : memref<64x64xf32>
        %product = arith.mulf %x, %y : f32
        %sum = arith.addf %old, %product : f32
        affine.store %sum, %c[%i, %j] : memref<64x64xf32>
      }
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i distribute: splits the body of %i, for the next step
// @kernel/%i:2 interchange=1,0,2: puts the loops in the order (%j, %i, %k), for the next step
// @kernel/%j tile=16,1: tiles %j and %i, for the next step
// @kernel/%j_tile/%i unroll-jam=4: runs 4 iterations of %i side by side, for the next step
// @kernel/%j_tile/%i/%j/%k carry: keeps the sums of %k in iter_args, for the next step
// @kernel/%j_tile/%i/%j vectorize=16: runs %j in 16 lanes: the sums of a whole tile stay in vector registers (assumes distinct arguments)
// @kernel forward: removes redundant loads, dead stores and unused buffers
func.func @kernel(%a: memref<64x64xf32>, %b: memref<64x64xf32>, %c: memref<64x64xf32>) {
  %zero = arith.constant 0.0 : f32
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      affine.store %zero, %c[%i, %j] : memref<64x64xf32>
    }
  }
  affine.for %j_tile = 0 to 64 step 16 {
    affine.for %i = 0 to 64 step 4 {
      %old_init = affine.vector_load %c[%i, %j_tile] : memref<64x64xf32>, vector<16xf32>
      %old_1_init = affine.vector_load %c[%i + 1, %j_tile] : memref<64x64xf32>, vector<16xf32>
      %old_2_init = affine.vector_load %c[%i + 2, %j_tile] : memref<64x64xf32>, vector<16xf32>
      %old_3_init = affine.vector_load %c[%i + 3, %j_tile] : memref<64x64xf32>, vector<16xf32>
      // One row times one column.
      %old_final, %old_1_final, %old_2_final, %old_3_final = affine.for %k = 0 to 64 iter_args(%old = %old_init, %old_1 = %old_1_init, %old_2 = %old_2_init, %old_3 = %old_3_init) -> (vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>) {
        %x = affine.load %a[%i, %k] : memref<64x64xf32>
        %y = affine.vector_load %b[%k, %j_tile] : memref<64x64xf32>, vector<16xf32>
        %x_vec = vector.broadcast %x : f32 to vector<16xf32>
        %product = arith.mulf %x_vec, %y : vector<16xf32>
        %sum = arith.addf %old, %product : vector<16xf32>
        %x_1 = affine.load %a[%i + 1, %k] : memref<64x64xf32>
        %x_1_vec = vector.broadcast %x_1 : f32 to vector<16xf32>
        %product_1 = arith.mulf %x_1_vec, %y : vector<16xf32>
        %sum_1 = arith.addf %old_1, %product_1 : vector<16xf32>
        %x_2 = affine.load %a[%i + 2, %k] : memref<64x64xf32>
        %x_2_vec = vector.broadcast %x_2 : f32 to vector<16xf32>
        %product_2 = arith.mulf %x_2_vec, %y : vector<16xf32>
        %sum_2 = arith.addf %old_2, %product_2 : vector<16xf32>
        %x_3 = affine.load %a[%i + 3, %k] : memref<64x64xf32>
        %x_3_vec = vector.broadcast %x_3 : f32 to vector<16xf32>
        %product_3 = arith.mulf %x_3_vec, %y : vector<16xf32>
        %sum_3 = arith.addf %old_3, %product_3 : vector<16xf32>
        affine.yield %sum, %sum_1, %sum_2, %sum_3 : vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>
      }
      affine.vector_store %old_final, %c[%i, %j_tile] : memref<64x64xf32>, vector<16xf32>
      affine.vector_store %old_1_final, %c[%i + 1, %j_tile] : memref<64x64xf32>, vector<16xf32>
      affine.vector_store %old_2_final, %c[%i + 2, %j_tile] : memref<64x64xf32>, vector<16xf32>
      affine.vector_store %old_3_final, %c[%i + 3, %j_tile] : memref<64x64xf32>, vector<16xf32>
    }
  }
  return
}
