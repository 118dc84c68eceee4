func @f(%n: index, %strided: memref<8xf32, 2>) -> index {
  %m_size0 = affine.apply (d0) -> (d0 ceildiv 4)(%n)
  %m = alloc(%m_size0) : memref<?x6x4xf32>
  affine.for %i = 0 to 2 {
    %v = affine.load %strided[%i * 4 + 3] : memref<8xf32, 2>
    %i_tile = affine.apply (d0) -> (d0 floordiv 4)(%i)
    %i_in_tile = affine.apply (d0) -> (d0 mod 4)(%i)
    store %v, %m[%i_tile, %i, %i_in_tile] : memref<?x6x4xf32>
  }
  %rows = constant 6 : index
  dealloc %m : memref<?x6x4xf32>
  return %rows : index
}
