#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @f(%a: memref<8xf32, #tiles>, %b: memref<8xf32, #tiles>, %i: index) {
//| normalization-blocked at %b: %b cannot be normalized: memref.copy uses it (line 3); 1 more op is in the way
//|   line 3: memref.copy uses %b
//|   line 7: zlow.load uses %b
  memref.copy %a, %b : memref<8xf32, #tiles> to memref<8xf32, #tiles>
//| non-normalizable-op at memref.copy: memref.copy keeps %a and %b from being normalized: it depends on the shape, and cannot be rewritten for the new one
//|   line 2: %a keeps its layout
//|   line 2: %b keeps its layout
  affine.for %k = 0 to 8 {
    other.touch %a
//| non-normalizable-op at other.touch: other.touch keeps %a from being normalized: if it takes any layout unchanged, add normalizable-ops = ["other.touch"] to affine-lsp.toml
//|   line 2: %a keeps its layout
  }
  %v = zlow.load %b[%i] : memref<8xf32, #tiles>
//| non-normalizable-op at zlow.load: zlow.load keeps %b from being normalized: its subscripts cannot be rewritten
//|   line 2: %b keeps its layout
  return
}
