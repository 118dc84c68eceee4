func.func @f(%A: memref<16xf32>, %z: f32) {
  %c0 = arith.constant 0 : index
  affine.for %t = 0 to 2 {
    %T = memref.alloc() : memref<4xf32, strided<[2]>>
    %any = memref.cast %T : memref<4xf32, strided<[2]>> to memref<?xf32, strided<[?]>>
    %d = memref.dim %any, %c0 : memref<?xf32, strided<[?]>>
    affine.for %j = 0 to %d {
      affine.store %z, %A[%j] : memref<16xf32>
    }
  }
  return
}
