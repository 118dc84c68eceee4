func.func private @external(memref<4x4xvector<2xf32>>) -> memref<2x4xf32, 1>

func.func @move(%far: memref<4x4xf32>, %i: index, %count: index) {
  %near = memref.alloc() : memref<4x4xf32, 2>
  %tag = memref.alloc() : memref<2xi32>
  affine.prefetch %far[%i floordiv 4 + 1, %i mod 4], read, locality<3>, data : memref<4x4xf32>
  affine.dma_start %far[%i floordiv 4, %i mod 4], %near[1, 0], %tag[1], %count
    : memref<4x4xf32>, memref<4x4xf32, 2>, memref<2xi32>
  affine.dma_wait %tag[1], %count : memref<2xi32>
  %moved = memref.memory_space_cast %near : memref<4x4xf32, 2> to memref<4x4xf32>
  %i_tile = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%i)
  %i_in_tile = affine.apply affine_map<(d0) -> (d0 mod 4)>(%i)
  %tag_index = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
  memref.dma_start %moved[%i_tile, %i_in_tile], %far[%i_tile, %i_in_tile], %count, %tag[%tag_index]
    : memref<4x4xf32>, memref<4x4xf32>, memref<2xi32>
  return
}
