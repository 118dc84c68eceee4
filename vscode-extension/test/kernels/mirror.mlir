func.func @mirror(%data: memref<4096xf32>, %gain: f32) {
  %scaled = memref.alloca() : memref<4096xf32>
  %squares = memref.alloca() : memref<4096xf32>
  affine.for %i = 0 to 4096 {
    %x = affine.load %data[%i] : memref<4096xf32>
    %y = arith.mulf %x, %gain : f32
    affine.store %y, %scaled[%i] : memref<4096xf32>
  }
  affine.for %j = 0 to 4096 {
    %y = affine.load %scaled[%j] : memref<4096xf32>
    %z = arith.mulf %y, %y : f32
    affine.store %z, %squares[%j] : memref<4096xf32>
  }
  affine.for %k = 0 to 4096 {
    %z = affine.load %squares[4095 - %k] : memref<4096xf32>
    affine.store %z, %data[%k] : memref<4096xf32>
  }
  return
}
