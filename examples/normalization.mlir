#tiled = affine_map<(d0, d1) -> (d0 floordiv 4, d1 floordiv 4, d0 mod 4, d1 mod 4)>

// The layout of %tiles can be folded into its subscripts.
func.func @transpose(%in: memref<16x16xf32> {llvm.noalias}, %out: memref<16x16xf32> {llvm.noalias}) {
  %tiles = memref.alloc() : memref<16x16xf32, #tiled>
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 16 {
      %v = affine.load %in[%i, %j] : memref<16x16xf32>
      affine.store %v, %tiles[%i, %j] : memref<16x16xf32, #tiled>
    }
  }
  func.call @unpack(%tiles, %out) : (memref<16x16xf32, #tiled>, memref<16x16xf32>) -> ()
  memref.dealloc %tiles : memref<16x16xf32, #tiled>
  return
}

func.func private @unpack(%tiles: memref<16x16xf32, #tiled>, %out: memref<16x16xf32>) {
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 16 {
      %v = affine.load %tiles[%j, %i] : memref<16x16xf32, #tiled>
      affine.store %v, %out[%i, %j] : memref<16x16xf32>
    }
  }
  return
}
