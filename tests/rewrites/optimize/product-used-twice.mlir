// The last nest reads two columns of sums, so in the tiles each would be computed twice.
func.func @kernel(%A: memref<256x64xf32>, %B: memref<64x256xf32>, %O: memref<256x256xf32>) {
  %zero = arith.constant 0.0 : f32
  %C = memref.alloc() : memref<256x256xf32>
  affine.for %i = 0 to 256 {
    affine.for %j = 0 to 256 {
      affine.store %zero, %C[%i, %j] : memref<256x256xf32>
    }
  }
  affine.for %i = 0 to 256 {
    affine.for %j = 0 to 256 {
      affine.for %k = 0 to 64 {
        %x = affine.load %A[%i, %k] : memref<256x64xf32>
        %y = affine.load %B[%k, %j] : memref<64x256xf32>
        %old = affine.load %C[%i, %j] : memref<256x256xf32>
        %p = arith.mulf %x, %y : f32
        %new = arith.addf %old, %p : f32
        affine.store %new, %C[%i, %j] : memref<256x256xf32>
      }
    }
  }
  affine.for %i = 0 to 256 {
    affine.for %j = 0 to 256 {
      %sum = affine.load %C[%i, %j] : memref<256x256xf32>
      %b = affine.load %C[%i, 255 - %j] : memref<256x256xf32>
      %out = arith.addf %sum, %b : f32
      affine.store %out, %O[%i, %j] : memref<256x256xf32>
    }
  }
  memref.dealloc %C : memref<256x256xf32>
  return
}
// ===== optimize: all
// @kernel/%i:2 interchange=1,0,2: puts the loops in the order (%j, %i, %k), for the next step
// @kernel/%j tile=16,1: tiles %j and %i, for the next step
// @kernel/%j_tile/%i pack=%B,%j: copies a panel of %B in the order of its use, for the next step
// @kernel/%j_tile/%i unroll-jam=4: runs 4 iterations of %i side by side, for the next step
// @kernel/%j_tile/%i/%j/%k carry: keeps the sums of %k in iter_args, for the next step
// @kernel/%j_tile/%i/%j vectorize=16: runs %j in 16 lanes: the sums of a whole tile stay in vector registers
// @kernel forward: removes redundant loads, dead stores and unused buffers
// The last nest reads two columns of sums, so in the tiles each would be computed twice.
func.func @kernel(%A: memref<256x64xf32>, %B: memref<64x256xf32>, %O: memref<256x256xf32>) {
  %zero = arith.constant 0.0 : f32
  %C = memref.alloc() : memref<256x256xf32>
  affine.for %i = 0 to 256 {
    affine.for %j = 0 to 256 {
      affine.store %zero, %C[%i, %j] : memref<256x256xf32>
    }
  }
  affine.for %j_tile = 0 to 256 step 16 {
    %B_packed = memref.alloc() {alignment = 64 : i64} : memref<64x16xf32>
    affine.for %k_pack = 0 to 64 {
      affine.for %j_pack = affine_map<(d0) -> (d0)>(%j_tile) to affine_map<(d0) -> (d0 + 16)>(%j_tile) {
        %B_element = affine.load %B[%k_pack, %j_pack] : memref<64x256xf32>
        affine.store %B_element, %B_packed[%k_pack, %j_pack - %j_tile] : memref<64x16xf32>
      }
    }
    affine.for %i = 0 to 256 step 4 {
      %old_init = affine.vector_load %C[%i, %j_tile] : memref<256x256xf32>, vector<16xf32>
      %old_1_init = affine.vector_load %C[%i + 1, %j_tile] : memref<256x256xf32>, vector<16xf32>
      %old_2_init = affine.vector_load %C[%i + 2, %j_tile] : memref<256x256xf32>, vector<16xf32>
      %old_3_init = affine.vector_load %C[%i + 3, %j_tile] : memref<256x256xf32>, vector<16xf32>
      %old_final, %old_1_final, %old_2_final, %old_3_final = affine.for %k = 0 to 64 iter_args(%old = %old_init, %old_1 = %old_1_init, %old_2 = %old_2_init, %old_3 = %old_3_init) -> (vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>) {
        %x = affine.load %A[%i, %k] : memref<256x64xf32>
        %y = affine.vector_load %B_packed[%k, 0] : memref<64x16xf32>, vector<16xf32>
        %x_vec = vector.broadcast %x : f32 to vector<16xf32>
        %p = arith.mulf %x_vec, %y : vector<16xf32>
        %new = arith.addf %old, %p : vector<16xf32>
        %x_1 = affine.load %A[%i + 1, %k] : memref<256x64xf32>
        %x_1_vec = vector.broadcast %x_1 : f32 to vector<16xf32>
        %p_1 = arith.mulf %x_1_vec, %y : vector<16xf32>
        %new_1 = arith.addf %old_1, %p_1 : vector<16xf32>
        %x_2 = affine.load %A[%i + 2, %k] : memref<256x64xf32>
        %x_2_vec = vector.broadcast %x_2 : f32 to vector<16xf32>
        %p_2 = arith.mulf %x_2_vec, %y : vector<16xf32>
        %new_2 = arith.addf %old_2, %p_2 : vector<16xf32>
        %x_3 = affine.load %A[%i + 3, %k] : memref<256x64xf32>
        %x_3_vec = vector.broadcast %x_3 : f32 to vector<16xf32>
        %p_3 = arith.mulf %x_3_vec, %y : vector<16xf32>
        %new_3 = arith.addf %old_3, %p_3 : vector<16xf32>
        affine.yield %new, %new_1, %new_2, %new_3 : vector<16xf32>, vector<16xf32>, vector<16xf32>, vector<16xf32>
      }
      affine.vector_store %old_final, %C[%i, %j_tile] : memref<256x256xf32>, vector<16xf32>
      affine.vector_store %old_1_final, %C[%i + 1, %j_tile] : memref<256x256xf32>, vector<16xf32>
      affine.vector_store %old_2_final, %C[%i + 2, %j_tile] : memref<256x256xf32>, vector<16xf32>
      affine.vector_store %old_3_final, %C[%i + 3, %j_tile] : memref<256x256xf32>, vector<16xf32>
    }
    memref.dealloc %B_packed : memref<64x16xf32>
  }
  affine.for %i = 0 to 256 {
    affine.for %j = 0 to 256 {
      %sum = affine.load %C[%i, %j] : memref<256x256xf32>
      %b = affine.load %C[%i, 255 - %j] : memref<256x256xf32>
      %out = arith.addf %sum, %b : f32
      affine.store %out, %O[%i, %j] : memref<256x256xf32>
    }
  }
  memref.dealloc %C : memref<256x256xf32>
  return
}
