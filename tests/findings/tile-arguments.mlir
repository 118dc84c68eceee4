// The rows of a tile are taken to be no longer than its stride, as those of any subview are.
func.func @tile(%A: memref<?x?xf32, strided<[64, 1], offset: ?>>, %n: index, %m: index, %x: f32) {
  affine.parallel (%i, %j) = (0, 0) to (symbol(%n), symbol(%m)) {
    affine.store %x, %A[%i, %j] : memref<?x?xf32, strided<[64, 1], offset: ?>>
  }
  return
}
func.func @columns(%A: memref<?x8x?xf32, strided<[1, 4096, 32]>>, %n: index, %x: f32) {
// ^ normalization-blocked: %A cannot be normalized: its layout is not one-to-one: [0, 0, 1] and [32, 0, 0] both go to [32]
  affine.parallel (%i, %j, %k) = (0, 0, 0) to (symbol(%n), 8, symbol(%n)) {
    affine.store %x, %A[%i, %j, %k] : memref<?x8x?xf32, strided<[1, 4096, 32]>>
  }
  return
}
// These strides repeat a cell even in a tile of 2 by 2.
func.func @window(%A: memref<?x?xf32, strided<[1, 1]>>, %n: index, %x: f32) {
// ^ normalization-blocked: %A cannot be normalized: its layout is not one-to-one: [0, 1] and [1, 0] both go to [1]
  affine.parallel (%i, %j) = (0, 0) to (symbol(%n), symbol(%n)) {
  // ^ parallel-race: iterations of this parallel loop race: iteration (%i = 0, %j = 1) writes %A[0, 1] (line 17), and iteration (%i = 1, %j = 0) writes it (line 17), when %n = 2
    affine.store %x, %A[%i, %j] : memref<?x?xf32, strided<[1, 1]>>
  }
  return
}
// The call passes rows of 5 cells at a stride of 4.
func.func private @passed(%A: memref<?x?xf32, strided<[4, 1]>>, %x: f32) {
  affine.parallel (%i, %j) = (0, 0) to (2, 5) {
  // ^ parallel-race: iterations of this parallel loop race: iteration (%i = 0, %j = 4) writes %A[0, 4] (line 24), and iteration (%i = 1, %j = 0) writes it (line 24)
    affine.store %x, %A[%i, %j] : memref<?x?xf32, strided<[4, 1]>>
  }
  return
}
func.func @caller(%flat: memref<16xf32>, %x: f32) {
  %rows = memref.reinterpret_cast %flat to offset: [0], sizes: [2, 5], strides: [4, 1]
    : memref<16xf32> to memref<2x5xf32, strided<[4, 1]>>
  %any = memref.cast %rows : memref<2x5xf32, strided<[4, 1]>> to memref<?x?xf32, strided<[4, 1]>>
  func.call @passed(%any, %x) : (memref<?x?xf32, strided<[4, 1]>>, f32) -> ()
  return
}
