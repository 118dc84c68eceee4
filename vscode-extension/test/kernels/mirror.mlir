func.func @mirror(%data: memref<4096xf32>) {
  %copy = memref.alloca() : memref<4096xf32>
  %exps = memref.alloca() : memref<4096xf32>
  affine.for %i = 0 to 4096 {
    %x = affine.load %data[%i] : memref<4096xf32>
    affine.store %x, %copy[%i] : memref<4096xf32>
  }
  affine.for %j = 0 to 4096 {
    %x = affine.load %copy[4095 - %j] : memref<4096xf32>
    %e = math.exp %x : f32
    affine.store %e, %exps[%j] : memref<4096xf32>
    affine.store %x, %data[%j] : memref<4096xf32>
  }
  affine.for %k = 0 to 4096 {
    %e = affine.load %exps[%k] : memref<4096xf32>
    %x = affine.load %data[%k] : memref<4096xf32>
    %y = arith.mulf %x, %e : f32
    affine.store %y, %data[%k] : memref<4096xf32>
  }
  return
}
