#tiled = affine_map<(d0) -> (d0 floordiv 4, d0 mod 4)>
func.func @staged() {
  %tiles = memref.alloc() : memref<16xf32, #tiled>
  "npu.prefetch"(%tiles) : (memref<16xf32, #tiled>) -> ()
  return
}
