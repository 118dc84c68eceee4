func.func @f(%A: memref<32xf32>, %B: memref<8x8xf32>, %x: f32) {
  // The order of each cell's updates would stay, but two values of %j would share a cell.
  affine.for %shared = 0 to 8 {
    affine.parallel (%j) = (0) to (8) {
      %v = affine.load %A[%shared - %j + 8] : memref<32xf32>
      %w = arith.addf %v, %x : f32
      affine.store %w, %A[%shared - %j + 8] : memref<32xf32>
    }
  }
  affine.for %apart = 0 to 8 {
    affine.parallel (%j) = (0) to (8) {
      affine.store %x, %B[%j, %apart] : memref<8x8xf32>
    }
  }
  return
}
// ===== steps: %shared vectorize=4
// refused: iteration (%shared = 1, %j = 1) could overwrite %A[8] (line 7) while iteration (%shared = 0, %j = 0) reads it (line 5)
// ===== steps: %apart vectorize=4
// Vectorize %apart with 4 lanes
func.func @f(%A: memref<32xf32>, %B: memref<8x8xf32>, %x: f32) {
  // The order of each cell's updates would stay, but two values of %j would share a cell.
  affine.for %shared = 0 to 8 {
    affine.parallel (%j) = (0) to (8) {
      %v = affine.load %A[%shared - %j + 8] : memref<32xf32>
      %w = arith.addf %v, %x : f32
      affine.store %w, %A[%shared - %j + 8] : memref<32xf32>
    }
  }
  %x_vec = vector.broadcast %x : f32 to vector<4xf32>
  affine.for %apart = 0 to 8 step 4 {
    affine.parallel (%j) = (0) to (8) {
      affine.vector_store %x_vec, %B[%j, %apart] : memref<8x8xf32>, vector<4xf32>
    }
  }
  return
}
