func.func @k(%a: memref<8xf32>, %o: memref<8xf32>) {
  %t = memref.alloca() : memref<f32>
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : memref<8xf32>
    affine.store %v, %t[] : memref<f32>
    affine.for %j = 0 to 4 {
      %x = affine.load %t[] : memref<f32>
      %y = arith.mulf %x, %v : f32
      affine.store %y, %t[] : memref<f32>
    }
    %r = affine.load %t[] : memref<f32>
    affine.store %r, %o[%i] : memref<8xf32>
  }
  return
}
