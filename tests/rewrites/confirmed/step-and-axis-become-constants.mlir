// Neither a negative step nor an axis that the memref lacks becomes a constant.
func.func @kernel(%A: memref<8xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  affine.for %i = -1 to 2 {
    affine.if affine_set<(d0) : (d0 == 0)>(%i) {
      %size = memref.dim %A, %i : memref<8xi32>
      %v = arith.index_cast %size : index to i32
      affine.store %v, %A[7] : memref<8xi32>
    }
    affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%i) {
      scf.for %j = %c0 to %i step %i {
        memref.store %x, %A[%j] : memref<8xi32>
      }
    }
  }
  return
}
// ===== steps: 4 unroll=full
// Unroll %i fully
// Neither a negative step nor an axis that the memref lacks becomes a constant.
func.func @kernel(%A: memref<8xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %i_1 = arith.constant 0 : index
  affine.if affine_set<() : (0 == 0)>() {
    %size = memref.dim %A, %i_1 : memref<8xi32>
    %v = arith.index_cast %size : index to i32
    affine.store %v, %A[7] : memref<8xi32>
  }
  %i_2 = arith.constant 1 : index
  affine.if affine_set<() : (0 >= 0)>() {
    scf.for %j = %c0 to %i_2 step %i_2 {
      memref.store %x, %A[%j] : memref<8xi32>
    }
  }
  return
}
