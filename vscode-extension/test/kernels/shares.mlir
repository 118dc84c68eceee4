func.func @shares(%data: memref<4096xf32>) {
  %zero = arith.constant 0.0 : f32
  %total = memref.alloca() : memref<f32>
  %part = memref.alloca() : memref<4096xf32>
  affine.store %zero, %total[] : memref<f32>
  affine.for %i = 0 to 4096 {
    %x = affine.load %data[%i] : memref<4096xf32>
    %old = affine.load %total[] : memref<f32>
    %new = arith.addf %old, %x : f32
    affine.store %new, %total[] : memref<f32>
  }
  affine.for %j = 0 to 4096 {
    %x = affine.load %data[%j] : memref<4096xf32>
    %sum = affine.load %total[] : memref<f32>
    %p = arith.divf %x, %sum : f32
    affine.store %p, %part[%j] : memref<4096xf32>
  }
  affine.for %k = 0 to 4096 {
    %p = affine.load %part[%k] : memref<4096xf32>
    %y = arith.mulf %p, %p : f32
    affine.store %y, %data[%k] : memref<4096xf32>
  }
  return
}
