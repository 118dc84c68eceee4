func.func @kernel(%A: memref<3x5xf32>, %B: memref<10x5xf32>, %C: memref<3x10xf32>) {
  // C += A times B transposed.
  affine.for %i = 0 to 3 {
    affine.for %k = 0 to 5 {
      affine.for %j = 0 to 10 {
        %a = affine.load %A[%i, %k] : memref<3x5xf32>
        %b = affine.load %B[%j, %k] {tag} : memref<10x5xf32> loc("b") // A column.
        %c = affine.load %C[%i, %j] : memref<3x10xf32>
        %p = arith.mulf %a, %b : f32
        %s = arith.addf %c, %p : f32
        affine.store %s, %C[%i, %j] : memref<3x10xf32>
      }
    }
  }
  return
}
// ===== line 3: Pack %B
// refactor.rewrite: Pack %B into memref<5x10xf32> for the %i loop (assumes %B and %C do not alias)
func.func @kernel(%A: memref<3x5xf32>, %B: memref<10x5xf32>, %C: memref<3x10xf32>) {
  %B_packed = memref.alloc() {alignment = 64 : i64} : memref<5x10xf32>
  affine.for %j_pack = 0 to 10 {
    affine.for %k_pack = 0 to 5 {
      %B_element = affine.load %B[%j_pack, %k_pack] : memref<10x5xf32>
      affine.store %B_element, %B_packed[%k_pack, %j_pack] : memref<5x10xf32>
    }
  }
  // C += A times B transposed.
  affine.for %i = 0 to 3 {
    affine.for %k = 0 to 5 {
      affine.for %j = 0 to 10 {
        %a = affine.load %A[%i, %k] : memref<3x5xf32>
        %b = affine.load %B_packed[%k, %j] {tag} : memref<5x10xf32> loc("b") // A column.
        %c = affine.load %C[%i, %j] : memref<3x10xf32>
        %p = arith.mulf %a, %b : f32
        %s = arith.addf %c, %p : f32
        affine.store %s, %C[%i, %j] : memref<3x10xf32>
      }
    }
  }
  memref.dealloc %B_packed : memref<5x10xf32>
  return
}
// ===== steps: %i/%k interchange, %j tile=4, %i pack=%B,%j
// Interchange %k and %j (assumes distinct arguments)
// Tile %j by 4
// Pack %B into memref<3x5x4xf32> for the %i loop (assumes %B and %C do not alias)
func.func @kernel(%A: memref<3x5xf32>, %B: memref<10x5xf32>, %C: memref<3x10xf32>) {
  %B_packed = memref.alloc() {alignment = 64 : i64} : memref<3x5x4xf32>
  affine.for %j_tile_pack = 0 to 10 step 4 {
    affine.for %k_pack = 0 to 5 {
      affine.for %j_pack = affine_map<(d0) -> (d0)>(%j_tile_pack) to min affine_map<(d0) -> (10, d0 + 4)>(%j_tile_pack) {
        %B_element = affine.load %B[%j_pack, %k_pack] : memref<10x5xf32>
        affine.store %B_element, %B_packed[%j_tile_pack floordiv 4, %k_pack, %j_pack - %j_tile_pack] : memref<3x5x4xf32>
      }
    }
  }
  // C += A times B transposed.
  affine.for %i = 0 to 3 {
    affine.for %j_tile = 0 to 10 step 4 {
      affine.for %j = affine_map<(d0) -> (d0)>(%j_tile) to min affine_map<(d0) -> (10, d0 + 4)>(%j_tile) {
        affine.for %k = 0 to 5 {
          %a = affine.load %A[%i, %k] : memref<3x5xf32>
          %b = affine.load %B_packed[%j_tile floordiv 4, %k, %j - %j_tile] {tag} : memref<3x5x4xf32> loc("b") // A column.
          %c = affine.load %C[%i, %j] : memref<3x10xf32>
          %p = arith.mulf %a, %b : f32
          %s = arith.addf %c, %p : f32
          affine.store %s, %C[%i, %j] : memref<3x10xf32>
        }
      }
    }
  }
  memref.dealloc %B_packed : memref<3x5x4xf32>
  return
}
// ===== steps: %i/%k interchange, %j tile=4, %i interchange, %i pack=%B,%j, %k carry, %j vectorize=4
// Interchange %k and %j (assumes distinct arguments)
// Tile %j by 4
// Interchange %i and %j_tile (assumes distinct arguments)
// Pack %B into memref<5x4xf32> for the %i loop (assumes %B and %C do not alias)
// Carry %C[%i, %j] through the %k loop in iter_args (assumes %C and %A do not alias)
// Vectorize %j with 4 lanes (assumes %C and %A do not alias)
func.func @kernel(%A: memref<3x5xf32>, %B: memref<10x5xf32>, %C: memref<3x10xf32>) {
  // C += A times B transposed.
  affine.for %j_tile = 0 to 10 step 4 {
    %B_packed = memref.alloc() {alignment = 64 : i64} : memref<5x4xf32>
    affine.for %k_pack = 0 to 5 {
      affine.for %j_pack = affine_map<(d0) -> (d0)>(%j_tile) to min affine_map<(d0) -> (10, d0 + 4)>(%j_tile) {
        %B_element = affine.load %B[%j_pack, %k_pack] : memref<10x5xf32>
        affine.store %B_element, %B_packed[%k_pack, %j_pack - %j_tile] : memref<5x4xf32>
      }
    }
    affine.for %i = 0 to 3 {
      affine.for %j = affine_map<(d0) -> (d0)>(%j_tile) to min affine_map<(d0) -> (7, d0 + 4)>(%j_tile) step 4 {
        %c_init = affine.vector_load %C[%i, %j] : memref<3x10xf32>, vector<4xf32>
        %c_final = affine.for %k = 0 to 5 iter_args(%c = %c_init) -> (vector<4xf32>) {
          %a = affine.load %A[%i, %k] : memref<3x5xf32>
          %b = affine.vector_load %B_packed[%k, %j - %j_tile] {tag} : memref<5x4xf32>, vector<4xf32> loc("b") // A column.
          %a_vec = vector.broadcast %a : f32 to vector<4xf32>
          %p = arith.mulf %a_vec, %b : vector<4xf32>
          %s = arith.addf %c, %p : vector<4xf32>
          affine.yield %s : vector<4xf32>
        }
        affine.vector_store %c_final, %C[%i, %j] : memref<3x10xf32>, vector<4xf32>
      }
      affine.for %j = affine_map<(d0) -> (d0 + ((10 - d0) floordiv 4) * 4)>(%j_tile) to min affine_map<(d0) -> (10, d0 + 4)>(%j_tile) {
        %c_init = affine.load %C[%i, %j] : memref<3x10xf32>
        %c_final = affine.for %k = 0 to 5 iter_args(%c = %c_init) -> (f32) {
          %a = affine.load %A[%i, %k] : memref<3x5xf32>
          %b = affine.load %B_packed[%k, %j - %j_tile] {tag} : memref<5x4xf32> loc("b")
          %p = arith.mulf %a, %b : f32
          %s = arith.addf %c, %p : f32
          affine.yield %s : f32
        }
        affine.store %c_final, %C[%i, %j] : memref<3x10xf32>
      }
    }
    memref.dealloc %B_packed : memref<5x4xf32>
  }
  return
}
