// The subscripts are data, so the whole function has to be run.
memref.global "private" constant @embeddings : memref<2x256xf32> = dense_resource<__elided__>
memref.global "private" constant @weights : memref<256x256xf32> = dense_resource<__elided__>
func.func @model(%tokens: memref<64xi64>, %out: memref<64x256xf32>) {
  %embeddings = memref.get_global @embeddings : memref<2x256xf32>
  %weights = memref.get_global @weights : memref<256x256xf32>
  %rows = memref.alloc() : memref<64x256xf32>
  %squashed = memref.alloc() : memref<64x256xf32>
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 256 {
      %token = affine.load %tokens[%i] : memref<64xi64>
      %row = arith.index_cast %token : i64 to index
      %x = memref.load %embeddings[%row, %j] : memref<2x256xf32>
      affine.store %x, %rows[%i, %j] : memref<64x256xf32>
    }
  }
  linalg.tanh ins(%rows : memref<64x256xf32>) outs(%squashed : memref<64x256xf32>)
  linalg.add ins(%rows, %squashed : memref<64x256xf32>, memref<64x256xf32>) outs(%rows : memref<64x256xf32>)
  linalg.matmul ins(%rows, %weights : memref<64x256xf32>, memref<256x256xf32>) outs(%out : memref<64x256xf32>)
  return
}
// -----
// replace: linalg.add => linalg.sub
// ^ different: with the same made-up values for elided globals, %out[0, 0] ends as 1.51835, not 12.1332
//   line 18 is now: linalg.sub ins(%rows, %squashed : memref<64x256xf32>, memref<64x256xf32…
//   line 18 was: linalg.add ins(%rows, %squashed : memref<64x256xf32>, memref<64x256xf32…
// -----
// replace: %token = affine.load %tokens[%i] => %token = affine.load %unwritten[%i]
// replace: %squashed = memref.alloc() => %unwritten = memref.alloc() : memref<64xi64> %squashed = memref.alloc()
// ^ different: with the same made-up values for elided globals, memref.load at line 13 for (%i = 0, %j = 0) touches @embeddings[85, 0], out of bounds for a memref of 2x256, where the first version is sound
//   earlier, affine.load at line 11 reads %unwritten where nothing has written it
