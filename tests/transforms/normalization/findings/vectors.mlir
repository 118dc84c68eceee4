#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @f(%m: memref<8xf32, #tiles>, %flat: memref<2x2xf32, strided<[4, 1]>>) {
//| normalization-blocked at %m: %m cannot be normalized: affine.vector_load accesses it with a vector that would be split (line 4)
//|   line 4: affine.vector_load accesses %m with a vector that would be split
//| normalization-blocked at %flat: %flat cannot be normalized: affine.vector_load accesses it with a vector that may be split (line 6)
//|   line 6: affine.vector_load accesses %flat with a vector that may be split
  affine.for %i = 0 to 4 step 3 {
    %v = affine.vector_load %m[%i] : memref<8xf32, #tiles>, vector<2xf32>
//| non-normalizable-op at affine.vector_load: affine.vector_load keeps %m from being normalized: [3] and [4] can be in one vector, but the layout puts them apart
//|   line 2: %m keeps its layout
  }
  %w = affine.vector_load %flat[0, 0] : memref<2x2xf32, strided<[4, 1]>>, vector<2x2xf32>
//| non-normalizable-op at affine.vector_load: affine.vector_load keeps %flat from being normalized: it could not be shown that the vector would hold the same elements
//|   line 2: %flat keeps its layout
  return
}
