// An else branch that the fix empties goes too.
func.func @kernel(%A: memref<8xi32>, %x: i32, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %t = memref.alloc(%n) : memref<?xi32>
  %u = memref.alloca() : memref<8xi32>
  %r = affine.for %i = 0 to 8 iter_args(%s = %c0) -> index {
    affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) {
      affine.store %x, %u[%i] : memref<8xi32>
    } else {
      affine.store %x, %A[%i] : memref<8xi32>
    }
    affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) {
      affine.store %x, %A[%i] : memref<8xi32>
    } else {
      affine.store %x, %u[%i] : memref<8xi32>
    }
    affine.yield %i : index
  }
  memref.dealloc %t : memref<?xi32>
  return %r : index
}
// ===== fix: forward
// An else branch that the fix empties goes too.
func.func @kernel(%A: memref<8xi32>, %x: i32, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 0 to 8 iter_args(%s = %c0) -> index {
    affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) {
    } else {
      affine.store %x, %A[%i] : memref<8xi32>
    }
    affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) {
      affine.store %x, %A[%i] : memref<8xi32>
    }
    affine.yield %i : index
  }
  return %r : index
}
