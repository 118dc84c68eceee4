func.func @static(%a: memref<8xi32>, %m: memref<4x8xi32>, %x: i32, %n: index) {
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i - 1] : memref<8xi32>
    // ^ out-of-bounds: out of bounds: iteration %i = 0 writes %a[-1], but %a starts at 0
    affine.store %x, %m[%i floordiv 2, %i + 1] : memref<4x8xi32>
    // ^ out-of-bounds: out of bounds: iteration %i = 7 writes %m[3, 8], but dimension 1 of %m has size 8
    affine.if affine_set<(d0) : (3 - d0 >= 0)>(%i) {
      %guarded = affine.load %m[%i, 0] : memref<4x8xi32>
    }
  }
  %lanes = affine.vector_load %a[6] : memref<8xi32>, vector<4xi32>
  // ^ out-of-bounds: out of bounds: this reads %a[8], but %a has size 8
  affine.for %i = 0 to %n {
    %only_for_large_n = affine.load %a[%i] : memref<8xi32>
  }
  return
}
func.func @dynamic(%d: memref<?xi32>) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %d, %c0 : memref<?xi32>
  affine.for %i = 0 to %size {
    %last = affine.load %d[%i + 1] : memref<?xi32>
    // ^ out-of-bounds: out of bounds: iteration %i = 0 reads %d[1], but %d has size dim(%d, 0), when dim(%d, 0) = 1
  }
  return
}
