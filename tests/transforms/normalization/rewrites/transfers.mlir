#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func private @external(memref<16xvector<2xf32>, #tiles>) -> memref<8xf32, #tiles, 1>

func.func @move(%far: memref<16xf32, #tiles>, %i: index, %count: index) {
  %near = memref.alloc() : memref<16xf32, #tiles, 2>
  %tag = memref.alloc() : memref<1xi32, affine_map<(i) -> (i + 1)>>
  affine.prefetch %far[%i + 4], read, locality<3>, data : memref<16xf32, #tiles>
  affine.dma_start %far[%i], %near[4], %tag[0], %count
    : memref<16xf32, #tiles>, memref<16xf32, #tiles, 2>, memref<1xi32, affine_map<(i) -> (i + 1)>>
  affine.dma_wait %tag[0], %count : memref<1xi32, affine_map<(i) -> (i + 1)>>
  %moved = memref.memory_space_cast %near : memref<16xf32, #tiles, 2> to memref<16xf32, #tiles>
  memref.dma_start %moved[%i], %far[%i], %count, %tag[%i]
    : memref<16xf32, #tiles>, memref<16xf32, #tiles>, memref<1xi32, affine_map<(i) -> (i + 1)>>
  return
}
