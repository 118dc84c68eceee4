// `memref.copy` takes a memref without a layout to be contiguous, whatever its strides are.
func.func @f(%A: memref<64xi32>, %B: memref<64xi32>, %s: index) {
  %c2 = arith.constant 2 : index
  %V = memref.reinterpret_cast %A to offset: [0], sizes: [%c2, %c2], strides: [%s, 1] : memref<64xi32> to memref<?x?xi32>
  %W = memref.reinterpret_cast %B to offset: [0], sizes: [%c2, %c2], strides: [%c2, 1] : memref<64xi32> to memref<?x?xi32>
  linalg.copy ins(%V : memref<?x?xi32>) outs(%W : memref<?x?xi32>)
  return
}
// -----
// replace: linalg.copy ins(%V : memref<?x?xi32>) outs(%W : memref<?x?xi32>) => memref.copy %V, %W : memref<?x?xi32> to memref<?x?xi32>
// ^ unproven
