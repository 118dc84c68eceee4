func.func @pipeline(%image: memref<32x32xf32>, %out: memref<32x32xf32>) {
  %scaled = memref.alloc() : memref<32x32xf32>
  %sums = memref.alloc() : memref<32x32xf32>
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to 32 {
      %x = affine.load %image[%i, %j] : memref<32x32xf32>
      %y = arith.addf %x, %x : f32
      affine.store %y, %scaled[%i, %j] : memref<32x32xf32>
    }
  }
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to 32 {
      %s = affine.load %scaled[%i, %j] : memref<32x32xf32>
      %q = arith.mulf %s, %s : f32
      affine.store %q, %sums[%i, %j] : memref<32x32xf32>
    }
  }
  affine.for %r = 1 to 32 {
    affine.for %c = 1 to 32 {
      %up = affine.load %sums[%r - 1, %c] : memref<32x32xf32>
      %left = affine.load %sums[%r, %c - 1] : memref<32x32xf32>
      %both = arith.addf %up, %left : f32
      affine.store %both, %sums[%r, %c] : memref<32x32xf32>
    }
  }
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to 32 {
      %v = affine.load %sums[31 - %i, 31 - %j] : memref<32x32xf32>
      affine.store %v, %out[%i, %j] : memref<32x32xf32>
    }
  }
  return
}
