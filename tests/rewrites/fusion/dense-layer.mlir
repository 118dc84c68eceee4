func.func @kernel(%in: memref<2x3xf32>, %weights: memref<3x4xf32>,
                 %bias: memref<4xf32>, %out: memref<2x4xf32>) {
  %zero = arith.constant 0.0 : f32
  %product = memref.alloc() : memref<2x4xf32>
  %biased = memref.alloc() : memref<2x4xf32>
  // Clear the accumulators.
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 4 {
      affine.store %zero, %product[%i, %j] : memref<2x4xf32>
    }
  }
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 4 {
      affine.for %k = 0 to 3 {
        %x = affine.load %in[%i, %k] : memref<2x3xf32>
        %w = affine.load %weights[%k, %j] : memref<3x4xf32>
        %sum = affine.load %product[%i, %j] : memref<2x4xf32>
        %term = arith.mulf %x, %w : f32
        %next = arith.addf %sum, %term : f32
        affine.store %next, %product[%i, %j] : memref<2x4xf32>
      }
    }
  }
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 4 {
      %p = affine.load %product[%i, %j] : memref<2x4xf32>
      %b = affine.load %bias[%j] : memref<4xf32>
      %y = arith.addf %p, %b : f32
      affine.store %y, %biased[%i, %j] : memref<2x4xf32>
    }
  }
  affine.for %row = 0 to 2 {
    affine.for %col = 0 to 4 {
      %v = affine.load %biased[%row, %col] : memref<2x4xf32>
      %relu = arith.maximumf %v, %zero : f32
      affine.store %relu, %out[%row, %col] : memref<2x4xf32>
    }
  }
  memref.dealloc %product : memref<2x4xf32>
  memref.dealloc %biased : memref<2x4xf32>
  return
}
// ===== fix: fuse, forward
func.func @kernel(%in: memref<2x3xf32>, %weights: memref<3x4xf32>,
                 %bias: memref<4xf32>, %out: memref<2x4xf32>) {
  %zero = arith.constant 0.0 : f32
  %product = memref.alloc() : memref<1x1xf32>
  affine.for %row = 0 to 2 {
    affine.for %col = 0 to 4 {
      // Clear the accumulators.
      affine.store %zero, %product[0, 0] : memref<1x1xf32>
      affine.for %k = 0 to 3 {
        %x = affine.load %in[%row, %k] : memref<2x3xf32>
        %w = affine.load %weights[%k, %col] : memref<3x4xf32>
        %sum = affine.load %product[0, 0] : memref<1x1xf32>
        %term = arith.mulf %x, %w : f32
        %next = arith.addf %sum, %term : f32
        affine.store %next, %product[0, 0] : memref<1x1xf32>
      }
      %p = affine.load %product[0, 0] : memref<1x1xf32>
      %b = affine.load %bias[%col] : memref<4xf32>
      %y = arith.addf %p, %b : f32
      %relu = arith.maximumf %y, %zero : f32
      affine.store %relu, %out[%row, %col] : memref<2x4xf32>
    }
  }
  memref.dealloc %product : memref<1x1xf32>
  return
}
