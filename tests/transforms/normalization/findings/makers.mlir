#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @f(%flag: i1, %boxes: memref<1xmemref<8xf32, #tiles>>) {
  %made = "other.make"() : () -> memref<8xf32, #tiles>
//| non-normalizable-op at "other.make": other.make keeps %made from being normalized: if it takes any layout unchanged, add normalizable-ops = ["other.make"] to affine-lsp.toml
//|   line 3: %made keeps its layout
  %buf = memref.alloc() : memref<8xf32, #tiles>
//| normalization-blocked at %buf: %buf cannot be normalized: affine.store stores it in memory (line 5)
//|   line 5: affine.store stores %buf in memory
  affine.store %buf, %boxes[0] : memref<1xmemref<8xf32, #tiles>>
//| non-normalizable-op at affine.store: affine.store keeps %buf from being normalized: the layout is part of the element type of another memref
//|   line 4: %buf keeps its layout
  return
}
