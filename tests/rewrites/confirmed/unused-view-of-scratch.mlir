// The view goes with the buffer that each iteration now has a copy of.
func.func @kernel(%A: memref<8x8xi32>, %B: memref<8x8xi32>) {
  %t = memref.alloca() {alignment = 32} : memref<8xi32> loc("k.c":1:1)
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %cell = memref.subview %t[%j] [1] [1] : memref<8xi32> to memref<1xi32, strided<[1], offset: ?>>
      %v = affine.load %A[%i, %j] : memref<8x8xi32>
      affine.store %v, %t[%j] : memref<8xi32>
    }
    affine.for %j = 0 to 8 {
      %v = affine.load %t[7 - %j] : memref<8xi32>
      affine.store %v, %B[%i, %j] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 4 parallelize
// Privatize %t and convert to affine.parallel (assumes %B and %A do not alias)
// The view goes with the buffer that each iteration now has a copy of.
func.func @kernel(%A: memref<8x8xi32>, %B: memref<8x8xi32>) {
  affine.parallel (%i) = (0) to (8) {
    %t_private = memref.alloc() {alignment = 32} : memref<8xi32> loc("k.c":1:1)
    affine.for %j = 0 to 8 {
      %v = affine.load %A[%i, %j] : memref<8x8xi32>
      affine.store %v, %t_private[%j] : memref<8xi32>
    }
    affine.for %j = 0 to 8 {
      %v = affine.load %t_private[7 - %j] : memref<8xi32>
      affine.store %v, %B[%i, %j] : memref<8x8xi32>
    }
    memref.dealloc %t_private : memref<8xi32>
  }
  return
}
