func.func @kernel(%A: memref<?xf32>, %B: memref<8x16xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %A, %c0 : memref<?xf32>
  affine.for %dynamic = 1 to %size {
    affine.store %x, %A[%dynamic] : memref<?xf32>
  }
  affine.for %t = 0 to 16 step 8 {
    affine.for %whole = affine_map<(d0) -> (d0)>(%t) to min affine_map<(d0) -> (d0 + 8, 16)>(%t) {
      affine.store %x, %B[0, %whole] : memref<8x16xf32>
    }
    affine.for %i = 1 to 8 {
      affine.for %cut = max affine_map<(d0, d1) -> (d0, d1)>(%i, %t) to min affine_map<(d0, d1)[s0] -> (d0 + 8, d1 + 7, s0 + 9)>(%t, %i)[%n] {
        %v = affine.load %B[%i, %cut] : memref<8x16xf32>
        %w = arith.addf %v, %x : f32
        affine.store %w, %B[%i, %cut] : memref<8x16xf32>
      }
    }
  }
  affine.parallel (%p) = (symbol(%n)) to (13) {
    affine.store %x, %B[2, %p] : memref<8x16xf32>
  }
  return
}
// ===== steps: %dynamic vectorize=4, %whole vectorize=4, %cut vectorize=4, %p vectorize=4
// Vectorize %dynamic with 4 lanes
// Vectorize %whole with 4 lanes
// Vectorize %cut with 4 lanes
// Vectorize %p with 4 lanes
func.func @kernel(%A: memref<?xf32>, %B: memref<8x16xf32>, %x: f32, %n: index) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %A, %c0 : memref<?xf32>
  %x_vec = vector.broadcast %x : f32 to vector<4xf32>
  affine.for %dynamic = 1 to affine_map<()[s0] -> (s0 - 3)>()[%size] step 4 {
    affine.vector_store %x_vec, %A[%dynamic] : memref<?xf32>, vector<4xf32>
  }
  affine.for %dynamic = max affine_map<()[s0] -> (1, ((s0 - 1) floordiv 4) * 4 + 1)>()[%size] to %size {
    affine.store %x, %A[%dynamic] : memref<?xf32>
  }
  %x_vec_1 = vector.broadcast %x : f32 to vector<4xf32>
  %x_vec_2 = vector.broadcast %x : f32 to vector<4xf32>
  affine.for %t = 0 to 16 step 8 {
    affine.for %whole = affine_map<(d0) -> (d0)>(%t) to min affine_map<(d0) -> (d0 + 8, 16)>(%t) step 4 {
      affine.vector_store %x_vec_1, %B[0, %whole] : memref<8x16xf32>, vector<4xf32>
    }
    affine.for %i = 1 to 8 {
      affine.for %cut = max affine_map<(d0, d1) -> (d0, d1)>(%i, %t) to min affine_map<(d0, d1)[s0] -> (d0 + 8, d1 + 7, s0 + 9, d0 + ((d1 - d0) ceildiv 4) * 4)>(%t, %i)[%n] {
        %v = affine.load %B[%i, %cut] : memref<8x16xf32>
        %w = arith.addf %v, %x : f32
        affine.store %w, %B[%i, %cut] : memref<8x16xf32>
      }
      affine.for %cut = max affine_map<(d0, d1) -> (d0 + ((d1 - d0) ceildiv 4) * 4, d0)>(%t, %i) to min affine_map<(d0, d1)[s0] -> (d0 + 8, d1 + 4, s0 + 6)>(%t, %i)[%n] step 4 {
        %v = affine.vector_load %B[%i, %cut] : memref<8x16xf32>, vector<4xf32>
        %w = arith.addf %v, %x_vec_2 : vector<4xf32>
        affine.vector_store %w, %B[%i, %cut] : memref<8x16xf32>, vector<4xf32>
      }
      affine.for %cut = affine_map<(d0, d1) -> (d0 + ((d1 - d0 + 7) floordiv 4) * 4)>(%t, %i) to min affine_map<(d0, d1)[s0] -> (d0 + 8, d1 + 7, s0 + 9)>(%t, %i)[%n] {
        %v = affine.load %B[%i, %cut] : memref<8x16xf32>
        %w = arith.addf %v, %x : f32
        affine.store %w, %B[%i, %cut] : memref<8x16xf32>
      }
      affine.for %cut = max affine_map<(d0, d1)[s0] -> (d0 + ((d1 - d0) ceildiv 4) * 4, d0, d0 + ((s0 - d0 + 9) floordiv 4) * 4)>(%t, %i)[%n] to min affine_map<(d0, d1)[s0] -> (d0 + 8, d1 + 7, s0 + 9, d0 + ((d1 - d0 + 7) floordiv 4) * 4)>(%t, %i)[%n] {
        %v = affine.load %B[%i, %cut] : memref<8x16xf32>
        %w = arith.addf %v, %x : f32
        affine.store %w, %B[%i, %cut] : memref<8x16xf32>
      }
    }
  }
  %x_vec_3 = vector.broadcast %x : f32 to vector<4xf32>
  affine.parallel (%p) = (symbol(%n)) to (10) step (4) {
    affine.vector_store %x_vec_3, %B[2, %p] : memref<8x16xf32>, vector<4xf32>
  }
  affine.parallel (%p) = (max(symbol(%n), symbol(%n) + ((13 - symbol(%n)) floordiv 4) * 4)) to (13) {
    affine.store %x, %B[2, %p] : memref<8x16xf32>
  }
  return
}
