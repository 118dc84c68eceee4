func.func @mirror(%data: memref<4096xf32>) {
  %exps = memref.alloca() : memref<4096xf32>
  %sums = memref.alloca() : memref<4096xf32>
  affine.for %i = 0 to 4096 {
    %x = affine.load %data[%i] : memref<4096xf32>
    %e = math.exp %x : f32
    affine.store %e, %exps[%i] : memref<4096xf32>
  }
  affine.for %j = 0 to 4096 {
    %x = affine.load %data[%j] : memref<4096xf32>
    %e = affine.load %exps[%j] : memref<4096xf32>
    %s = arith.addf %x, %e : f32
    affine.store %s, %sums[%j] : memref<4096xf32>
  }
  affine.for %k = 0 to 4096 {
    %s = affine.load %sums[4095 - %k] : memref<4096xf32>
    affine.store %s, %data[%k] : memref<4096xf32>
  }
  return
}
