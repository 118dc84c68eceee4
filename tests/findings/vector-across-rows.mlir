// both stores stay, as they do when %n is a constant.
func.func @f(%B: memref<24x8xf32>, %n: index, %x: f32) {
  %T = memref.alloc() : memref<48x4xf32>
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 4 {
      affine.store %x, %T[%i * 2, %j] : memref<48x4xf32>
      affine.store %x, %T[%i * 2 + 1, %j] : memref<48x4xf32>
    }
  }
  affine.for %i = 0 to %n {
  // ^ fusion-blocked: fusion with the loop at line 4 could not be proven legal: once fused, the load at line 11 might run before the store at line 6, and the vector at line 11 may run past the end of its row
    %v = affine.vector_load %T[%i * 2, 0] : memref<48x4xf32>, vector<8xf32>
    // ^ out-of-bounds: out of bounds: iteration %i = 0 reads %T[0, 4], but dimension 1 of %T has size 4, when %n = 1
    affine.vector_store %v, %B[%i, 0] : memref<24x8xf32>, vector<8xf32>
  }
  return
}
