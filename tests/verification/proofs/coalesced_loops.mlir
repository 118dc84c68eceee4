// A loop to a product of sizes is read as two loops.
func.func @shift(%A: memref<?x?xf32>, %B: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %A, %c0 : memref<?x?xf32>
  %columns = memref.dim %A, %c1 : memref<?x?xf32>
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %columns {
      %x = affine.load %A[%i, %j] : memref<?x?xf32>
      affine.store %x, %B[%j, %i] : memref<?x?xf32>
    }
  }
  return
}
// -----
func.func @shift(%A: memref<?x?xf32>, %B: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %A, %c0 : memref<?x?xf32>
  %columns = memref.dim %A, %c1 : memref<?x?xf32>
  %cells = arith.muli %rows, %columns : index
  scf.for %k = %c0 to %cells step %c1 {
    %i = arith.divsi %k, %columns : index
    %j = arith.remsi %k, %columns : index
    %x = memref.load %A[%i, %j] : memref<?x?xf32>
    memref.store %x, %B[%j, %i] : memref<?x?xf32>
  }
  return
}
// ^ equivalent
// -----
// replace: %i = arith.divsi %k, %columns : index => %i, %d = affine.delinearize_index %k into (%rows, %columns) : index, index
// replace: %j = arith.remsi %k, %columns : index => %j = arith.addi %d, %c0 : index
// ^ equivalent
// -----
// replace: arith.divsi %k, %columns => arith.remui %k, %rows
// replace: arith.remsi %k, %columns => arith.divui %k, %rows
// ^ equivalent
// -----
// replace: arith.remsi %k, %columns => arith.remsi %k, %rows
// ^ unproven
// -----
// replace: arith.divsi %k, %columns => arith.remsi %k, %rows
// ^ unproven
// -----
// replace: arith.muli %rows, %columns => arith.muli %columns, %columns
// ^ unproven
// -----
// replace: %k = %c0 => %k = %c1
// ^ different
