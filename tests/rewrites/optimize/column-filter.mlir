// Each column is a recurrence in iter_args, so neighbouring columns share a vector.
func.func @kernel(%A: memref<64x70xf32>, %B: memref<64x70xf32>) {
  %half = arith.constant 0.5 : f32
  affine.for %j = 0 to 70 {
    %last = affine.for %i = 0 to 64 iter_args(%state = %half) -> f32 {
      %x = affine.load %A[%i, %j] : memref<64x70xf32>
      %kept = arith.mulf %state, %half : f32
      %next = arith.addf %kept, %x : f32
      affine.store %next, %B[%i, %j] : memref<64x70xf32>
      affine.yield %next : f32
    }
  }
  return
}
// ===== optimize: all
// @kernel/%j vectorize=16: runs %j in 16 lanes: the innermost loop no longer waits on one chain of results
// Each column is a recurrence in iter_args, so neighbouring columns share a vector.
func.func @kernel(%A: memref<64x70xf32>, %B: memref<64x70xf32>) {
  %half = arith.constant 0.5 : f32
  %half_vec = vector.broadcast %half : f32 to vector<16xf32>
  affine.for %j = 0 to 64 step 16 {
    %last = affine.for %i = 0 to 64 iter_args(%state = %half_vec) -> vector<16xf32> {
      %x = affine.vector_load %A[%i, %j] : memref<64x70xf32>, vector<16xf32>
      %kept = arith.mulf %state, %half_vec : vector<16xf32>
      %next = arith.addf %kept, %x : vector<16xf32>
      affine.vector_store %next, %B[%i, %j] : memref<64x70xf32>, vector<16xf32>
      affine.yield %next : vector<16xf32>
    }
  }
  affine.for %j = 64 to 70 {
    %last = affine.for %i = 0 to 64 iter_args(%state = %half) -> f32 {
      %x = affine.load %A[%i, %j] : memref<64x70xf32>
      %kept = arith.mulf %state, %half : f32
      %next = arith.addf %kept, %x : f32
      affine.store %next, %B[%i, %j] : memref<64x70xf32>
      affine.yield %next : f32
    }
  }
  return
}
