#tiled = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @reverse(%in: memref<16xf32>, %k: index) -> f32 {
  %tiles = memref.alloc() : memref<16xf32, #tiled>
  affine.for %i = 0 to 16 {
    %x = affine.load %in[15 - %i] : memref<16xf32>
    affine.store %x, %tiles[%i] : memref<16xf32, #tiled>
  }
  %picked = affine.load %tiles[symbol(%k)] : memref<16xf32, #tiled>
  return %picked : f32
}
