// set: machine.cache-l1 = 2
// A cache that holds one matrix of weights does not hold both.
func.func @kernel(%a: memref<32x32xf32>, %v: memref<32x32xf32>, %h: memref<32x32xf32>, %w: memref<32x32xf32>, %out: memref<32x32xf32>) {
  affine.for %i = 0 to 32 {
    affine.for %k = 0 to 32 {
      affine.for %j = 0 to 32 {
        %x = affine.load %a[%i, %k] : memref<32x32xf32>
        %y = affine.load %v[%k, %j] : memref<32x32xf32>
        %old = affine.load %h[%i, %j] : memref<32x32xf32>
        %product = arith.mulf %x, %y : f32
        %sum = arith.addf %old, %product : f32
        affine.store %sum, %h[%i, %j] : memref<32x32xf32>
      }
    }
  }
  affine.for %i = 0 to 32 {
    affine.for %k = 0 to 32 {
      affine.for %j = 0 to 32 {
        %x = affine.load %h[%i, %k] : memref<32x32xf32>
        %y = affine.load %w[%k, %j] : memref<32x32xf32>
        %old = affine.load %out[%i, %j] : memref<32x32xf32>
        %product = arith.mulf %x, %y : f32
        %sum = arith.addf %old, %product : f32
        affine.store %sum, %out[%i, %j] : memref<32x32xf32>
      }
    }
  }
  return
}
// ===== line 16: Fuse with
// refactor.rewrite: Fuse with the loop at line 4 (may be slower), at depth 1: %h is read right after being written (assumes distinct arguments)
// set: machine.cache-l1 = 2
// A cache that holds one matrix of weights does not hold both.
func.func @kernel(%a: memref<32x32xf32>, %v: memref<32x32xf32>, %h: memref<32x32xf32>, %w: memref<32x32xf32>, %out: memref<32x32xf32>) {
  affine.for %i = 0 to 32 {
    affine.for %k = 0 to 32 {
      affine.for %j = 0 to 32 {
        %x = affine.load %a[%i, %k] : memref<32x32xf32>
        %y = affine.load %v[%k, %j] : memref<32x32xf32>
        %old = affine.load %h[%i, %j] : memref<32x32xf32>
        %product = arith.mulf %x, %y : f32
        %sum = arith.addf %old, %product : f32
        affine.store %sum, %h[%i, %j] : memref<32x32xf32>
      }
    }
    affine.for %k = 0 to 32 {
      affine.for %j = 0 to 32 {
        %x = affine.load %h[%i, %k] : memref<32x32xf32>
        %y = affine.load %w[%k, %j] : memref<32x32xf32>
        %old = affine.load %out[%i, %j] : memref<32x32xf32>
        %product = arith.mulf %x, %y : f32
        %sum = arith.addf %old, %product : f32
        affine.store %sum, %out[%i, %j] : memref<32x32xf32>
      }
    }
  }
  return
}
// ===== fix: fuse
// unchanged
