// One row can be collapsed whatever its length is, so that says nothing of the length.
func.func @f(%A: memref<8x8xi32>, %n: index, %k: index) -> index {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %m = affine.min affine_map<()[k] -> (1, k + 1)>()[%k]
  %V = memref.subview %A[0, 0] [%m, %n] [1, 1] : memref<8x8xi32> to memref<?x?xi32, strided<[8, 1]>>
  %W = memref.collapse_shape %V [[0, 1]] : memref<?x?xi32, strided<[8, 1]>> into memref<?xi32, strided<[?]>>
  %c0 = arith.constant 0 : index
  %d = memref.dim %W, %c0 : memref<?xi32, strided<[?]>>
  return %n : index
}
// -----
// replace: return %n => return %c8
// ^ different
