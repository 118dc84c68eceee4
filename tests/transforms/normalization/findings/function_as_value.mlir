#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func private @g(memref<8xf32, #tiles>)
//| normalization-blocked at memref<8xf32, #tiles>: argument 1 of @g cannot be normalized: func.constant refers to @g (line 5); 1 more op is in the way
//|   line 5: func.constant refers to @g
//|   line 8: other.entry refers to @g
func.func @f() {
  // @g in a comment is no use of it.
  %g = func.constant @g : (memref<8xf32, #tiles>) -> ()
//| non-normalizable-op at func.constant: func.constant keeps argument 1 of @g from being normalized: it may rely on the type as it is; only calls can be rewritten
//|   line 2: argument 1 of @g keeps its layout
  return
}
"other.entry"() {func = @g} : () -> ()
//| non-normalizable-op at "other.entry": other.entry keeps argument 1 of @g from being normalized: if it takes any layout unchanged, add normalizable-ops = ["other.entry"] to affine-lsp.toml
//|   line 2: argument 1 of @g keeps its layout
