#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
#rows = affine_map<(i) -> ((i floordiv 4) * 8 + i mod 4)>
func.func @f() {
  %a = memref.alloc() : memref<8xf32, strided<[2]>>
//| normalization-blocked at %a: %a cannot be normalized: memref.cast casts it between two layouts (line 5)
//|   line 5: memref.cast casts %a between two layouts
  %any = memref.cast %a : memref<8xf32, strided<[2]>> to memref<*xf32>
//| non-normalizable-op at memref.cast: memref.cast keeps %a from being normalized: its two sides have different layouts
//|   line 4: %a keeps its layout
  %b = memref.alloc() : memref<6xf32, #rows>
//| normalization-blocked at %b: %b cannot be normalized: memref.cast casts it between static and dynamic sizes (line 7)
//|   line 7: memref.cast casts %b between static and dynamic sizes
  %loose = memref.cast %b : memref<6xf32, #rows> to memref<?xf32, #rows>
//| non-normalizable-op at memref.cast: memref.cast keeps %b from being normalized: the dynamic side is rounded up to whole tiles, and the static side is not
//|   line 6: %b keeps its layout
  %c = memref.alloc() : memref<8xf32, #tiles>
//| normalization-blocked at %c: %c cannot be normalized: memref.reinterpret_cast reinterprets it (line 9)
//|   line 9: memref.reinterpret_cast reinterprets %c
  %raw = memref.reinterpret_cast %c to offset: [0], sizes: [8], strides: [1] : memref<8xf32, #tiles> to memref<8xf32>
//| non-normalizable-op at memref.reinterpret_cast: memref.reinterpret_cast keeps %c from being normalized: it works on addresses, which MLIR defines only for strided layouts
//|   line 8: %c keeps its layout
  return
}
