// A copy by DMA counts once it has been waited for.
func.func @square(%A: memref<4x8xf32>, %B: memref<4x8xf32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      %x = affine.load %A[%i, %j] : memref<4x8xf32>
      %y = arith.mulf %x, %x : f32
      affine.store %y, %B[%i, %j] : memref<4x8xf32>
    }
  }
  return
}
// -----
func.func @square(%A: memref<4x8xf32>, %B: memref<4x8xf32>) {
  %c8 = arith.constant 8 : index
  %row = memref.alloca() : memref<8xf32, 1>
  %tag = memref.alloca() : memref<1xi32>
  affine.for %i = 0 to 4 {
    affine.dma_start %A[%i, 0], %row[0], %tag[0], %c8 : memref<4x8xf32>, memref<8xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c8 : memref<1xi32>
    affine.for %j = 0 to 8 {
      %x = affine.load %row[%j] : memref<8xf32, 1>
      %y = arith.mulf %x, %x : f32
      affine.store %y, %B[%i, %j] : memref<4x8xf32>
    }
    // Here it is too late to wait.
  }
  return
}
// ^ equivalent
// -----
// replace: affine.dma_wait %tag[0], %c8 : memref<1xi32> =>
// replace: // Here it is too late to wait. => affine.dma_wait %tag[0], %c8 : memref<1xi32>
// ^ unproven
// -----
// replace: arith.constant 8 => arith.constant 7
// ^ unproven
