// The private buffer has the attributes of the old one.
func.func @kernel(%A: memref<64x8xf32>, %B: memref<64x8xf32>) {
  %t = memref.alloc() {alignment = 64 : i64, my.tag = "scratch"} : memref<8xf32>
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 8 {
      %v = affine.load %A[%i, %j] : memref<64x8xf32>
      affine.store %v, %t[%j] : memref<8xf32>
    }
    affine.for %j = 0 to 8 {
      %v = affine.load %t[7 - %j] : memref<8xf32>
      affine.store %v, %B[%i, %j] : memref<64x8xf32>
    }
  }
  memref.dealloc %t : memref<8xf32>
  return
}
// ===== steps: 4 parallelize
// Privatize %t and convert to affine.parallel (assumes %B and %A do not alias)
// The private buffer has the attributes of the old one.
func.func @kernel(%A: memref<64x8xf32>, %B: memref<64x8xf32>) {
  affine.parallel (%i) = (0) to (64) {
    %t_private = memref.alloc() {alignment = 64 : i64, my.tag = "scratch"} : memref<8xf32>
    affine.for %j = 0 to 8 {
      %v = affine.load %A[%i, %j] : memref<64x8xf32>
      affine.store %v, %t_private[%j] : memref<8xf32>
    }
    affine.for %j = 0 to 8 {
      %v = affine.load %t_private[7 - %j] : memref<8xf32>
      affine.store %v, %B[%i, %j] : memref<64x8xf32>
    }
    memref.dealloc %t_private : memref<8xf32>
  }
  return
}
