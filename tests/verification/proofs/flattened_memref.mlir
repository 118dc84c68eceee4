// A flat index is taken apart where its last digit is shown to be in range.
func.func @fill(%A: memref<?x?xindex>, %m: index, %n: index) {
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      affine.store %j, %A[%i, %j] : memref<?x?xindex>
    }
  }
  return
}
// -----
func.func @fill(%A: memref<?x?xindex>, %m: index, %n: index) {
  %c1 = arith.constant 1 : index
  %width = memref.dim %A, %c1 : memref<?x?xindex>
  %flat = memref.collapse_shape %A [[0, 1]] : memref<?x?xindex> into memref<?xindex>
  affine.for %i = 0 to %m {
    affine.for %j = 0 to %n {
      %start = arith.muli %i, %width : index
      %k = arith.addi %start, %j : index
      memref.store %j, %flat[%k] : memref<?xindex>
    }
  }
  return
}
// ^ equivalent
// -----
// replace: arith.muli %i, %width => arith.muli %i, %n
// ^ different
// -----
// replace: arith.addi %start, %j => arith.subi %start, %j
// ^ different
