#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func private @pack(%m: memref<8xf16, #tiles>, %plain: memref<8xf32>) {
  "other.stick"(%plain, %m) : (memref<8xf32>, memref<8xf16, #tiles>) -> ()
//| non-normalizable-op at "other.stick": other.stick keeps %m from being normalized: if it takes any layout unchanged, add normalizable-ops = ["other.stick"] to affine-lsp.toml
//|   line 8: %buf keeps its layout
  "other.fill"(%plain) : (memref<8xf32>) -> ()
  return
}
func.func @main(%plain: memref<8xf32>) {
  %buf = memref.alloc() : memref<8xf16, #tiles>
//| normalization-blocked at %buf: %buf cannot be normalized: it is passed to @pack (line 10), where other.stick uses it (line 3)
//|   line 10: %buf is passed to @pack
//|   line 3: other.stick uses %m
  %free = memref.alloc() : memref<8xf16, #tiles>
//| normalizable-memref at %free: %free can be normalized to memref<2x4xf16>: [i] goes to [i floordiv 4, i mod 4]; no padding
  call @pack(%buf, %plain) : (memref<8xf16, #tiles>, memref<8xf32>) -> ()
  return
}
