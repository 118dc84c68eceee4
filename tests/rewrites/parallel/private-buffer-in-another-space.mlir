// A private buffer gets a dealloc. It keeps its memory space only if the old buffer was freed there.
func.func @never_freed(%A: memref<8x4xi64>) {
  %t = memref.alloc() : memref<4xi64, 1>
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 4 {
      %v = affine.load %A[%i, %j] : memref<8x4xi64>
      affine.store %v, %t[%j] : memref<4xi64, 1>
    }
    affine.for %j = 0 to 4 {
      %v = affine.load %t[3 - %j] : memref<4xi64, 1>
      affine.store %v, %A[%i, %j] : memref<8x4xi64>
    }
  }
  return
}
func.func @freed(%A: memref<8xi64>) {
  %t = memref.alloc() : memref<1xi64, 1>
  affine.for %i = 0 to 8 {
    %v = affine.load %A[%i] : memref<8xi64>
    affine.store %v, %t[0] : memref<1xi64, 1>
    %w = affine.load %t[0] : memref<1xi64, 1>
    affine.store %w, %A[%i] : memref<8xi64>
  }
  memref.dealloc %t : memref<1xi64, 1>
  return
}
// ===== steps: 4 parallelize, 19 parallelize
// Privatize %t and convert to affine.parallel
// Privatize %t and convert to affine.parallel
// A private buffer gets a dealloc. It keeps its memory space only if the old buffer was freed there.
func.func @never_freed(%A: memref<8x4xi64>) {
  affine.parallel (%i) = (0) to (8) {
    %t_private = memref.alloc() : memref<4xi64>
    affine.for %j = 0 to 4 {
      %v = affine.load %A[%i, %j] : memref<8x4xi64>
      affine.store %v, %t_private[%j] : memref<4xi64>
    }
    affine.for %j = 0 to 4 {
      %v = affine.load %t_private[3 - %j] : memref<4xi64>
      affine.store %v, %A[%i, %j] : memref<8x4xi64>
    }
    memref.dealloc %t_private : memref<4xi64>
  }
  return
}
func.func @freed(%A: memref<8xi64>) {
  affine.parallel (%i) = (0) to (8) {
    %t_private = memref.alloc() : memref<1xi64, 1>
    %v = affine.load %A[%i] : memref<8xi64>
    affine.store %v, %t_private[0] : memref<1xi64, 1>
    %w = affine.load %t_private[0] : memref<1xi64, 1>
    affine.store %w, %A[%i] : memref<8xi64>
    memref.dealloc %t_private : memref<1xi64, 1>
  }
  return
}
