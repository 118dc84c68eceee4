// The first version runs into the next row, which is defined. So that is no excuse for the second.
func.func @fill(%A: memref<?x?xindex>, %n: index) {
  %c1 = arith.constant 1 : index
  %width = memref.dim %A, %c1 : memref<?x?xindex>
  %flat = memref.collapse_shape %A [[0, 1]] : memref<?x?xindex> into memref<?xindex>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to %n {
      %start = arith.muli %i, %width : index
      %k = arith.addi %start, %j : index
      memref.store %j, %flat[%k] : memref<?xindex>
    }
  }
  return
}
// -----
func.func @fill(%A: memref<?x?xindex>, %n: index) {
  %c1 = arith.constant 1 : index
  %width = memref.dim %A, %c1 : memref<?x?xindex>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to min affine_map<()[n, w] -> (n, w)>()[%n, %width] {
      affine.store %j, %A[%i, %j] : memref<?x?xindex>
    }
  }
  return
}
// ^ different
