// The assertion compares the two sizes before the copy shows them to be equal.
// set: assume-distinct-arguments = true
func.func @f(%A: memref<?xf32>, %n: index, %out: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc(%n) : memref<?xf32>
  %size = memref.dim %t, %c0 : memref<?xf32>
  %m = memref.dim %A, %c0 : memref<?xf32>
  %fits = arith.cmpi eq, %m, %size : index
  cf.assert %fits, "the sizes differ"
  memref.copy %A, %t : memref<?xf32> to memref<?xf32>
  linalg.copy ins(%t : memref<?xf32>) outs(%out : memref<?xf32>)
  return
}
// ===== fix: forward
// unchanged
