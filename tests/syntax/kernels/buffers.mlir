#tiled = affine_map<(d0, d1) -> (d0 floordiv 4, d1, d0 mod 4)>
func.func @buffers(%source: memref<8x16xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %tiles = memref.alloc() {alignment = 64 : i64} : memref<8x16xf32, #tiled>
  %line = memref.alloc(%n) : memref<?xf32>
  %near = memref.alloca() : memref<16xf32, 1>
  %tag = memref.alloca() : memref<1xi32>
  %any = memref.cast %source : memref<8x16xf32> to memref<?x16xf32>
  %size = memref.dim %any, %c0 : memref<?x16xf32>
  %half = memref.subview %source[2, 0] [4, 16] [1, 1] : memref<8x16xf32> to memref<4x16xf32, strided<[16, 1], offset: 32>>
  affine.for %i = 0 to %size {
    affine.dma_start %source[%i, 0], %near[0], %tag[0], %c16 : memref<8x16xf32>, memref<16xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %c16 : memref<1xi32>
    affine.prefetch %source[%i, 8], read, locality<3>, data : memref<8x16xf32>
    %four = affine.vector_load %source[%i, 4] : memref<8x16xf32>, vector<4xf32>
    affine.vector_store %four, %line[%i * 4] : memref<?xf32>, vector<4xf32>
    %r, %c = affine.delinearize_index %i into (2, 4) : index, index
    %flat = affine.linearize_index [%r, %c] by (2, 4) : index
    %last = affine.min affine_map<(d0)[s0] -> (d0, s0 - 1)>(%flat)[%n]
    %v = memref.load %half[%r, %last] : memref<4x16xf32, strided<[16, 1], offset: 32>>
    %shifted = affine.apply affine_map<(d0) -> (d0 * 2 + 1)>(%i)
    affine.store %v, %tiles[%i, %shifted] : memref<8x16xf32, #tiled>
  }
  memref.copy %source, %any : memref<8x16xf32> to memref<?x16xf32>
  memref.dealloc %line : memref<?xf32>
  return
}
