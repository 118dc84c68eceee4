func.func @clear(%A: memref<?x?xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %A, %c0 : memref<?x?xf32>
  %columns = memref.dim %A, %c1 : memref<?x?xf32>
  %cells = arith.muli %rows, %columns : index
  scf.for %k = %c0 to %cells step %c1 {
    %i = arith.divsi %k, %columns : index
    %j = arith.remsi %k, %columns : index
    memref.store %x, %A[%i, %j] : memref<?x?xf32>
  }
  return
}
// -----
// It shows only where the two sizes differ.
// replace: muli %rows, => muli %columns,
// ^ different: with (dim(%A, 0) = 4, dim(%A, 1) = 7), memref.store at line 10 for %k = 28 touches %A[4, 0], out of bounds for a memref of 4x7, where the first version is sound
//   line 6 is now: %cells = arith.muli %columns, %columns : index
//   line 6 was: %cells = arith.muli %rows, %columns : index
// -----
// replace: %cells = => %c2 = arith.addi %c1, %c1 : index %depth = memref.dim %A, %c2 : memref<?x?xf32> %cells =
// ^ different: with (dim(%A, 0) = 0, dim(%A, 1) = 0), memref.dim at line 6 asks for an axis that %A does not have, where the first version is sound
//   line 6 is new: %depth = memref.dim %A, %c2 : memref<?x?xf32>
