func @f(%n: index, %strided: memref<2x3xf32, offset: 1, strides: [4, 1], 2>) -> index {
  %m = alloc(%n) : memref<6x?xf32, (d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>
  affine.for %i = 0 to 2 {
    %v = affine.load %strided[%i, 2] : memref<2x3xf32, offset: 1, strides: [4, 1], 2>
    store %v, %m[%i, %i] : memref<6x?xf32, (d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>
  }
  %rows = dim %m, 0 : memref<6x?xf32, (d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>
  dealloc %m : memref<6x?xf32, (d0, d1) -> (d1 floordiv 4, d0, d1 mod 4)>
  return %rows : index
}
