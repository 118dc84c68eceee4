#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func @argument(%m: memref<?xf32, #tiles>) -> index {
//| normalization-blocked at %m: %m cannot be normalized: memref.dim asks it for a size that would be lost (line 4)
//|   line 4: memref.dim asks %m for a size that would be lost
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xf32, #tiles>
//| non-normalizable-op at memref.dim: memref.dim keeps %m from being normalized: the new shape would not show that size, and no value here holds it; pass the size along as an index
//|   line 2: %m keeps its layout
  return %n : index
}
func.func @earlier_trip(%first: index) {
  %c0 = arith.constant 0 : index
  %start = memref.alloc(%first) : memref<?xf32, #tiles>
//| normalization-blocked at %start: %start cannot be normalized: it becomes %old (line 10), and memref.dim asks it for a size that would be lost (line 12)
//|   line 10: %start becomes %old
//|   line 12: memref.dim asks %old for a size that would be lost
  affine.for %i = 1 to 8 iter_args(%old = %start) -> memref<?xf32, #tiles> {
    %new = memref.alloc(%i) : memref<?xf32, #tiles>
//| normalization-blocked at %new: %new cannot be normalized: it becomes %old (line 13), and memref.dim asks it for a size that would be lost (line 12)
//|   line 13: %new becomes %old
//|   line 12: memref.dim asks %old for a size that would be lost
    %n = memref.dim %old, %c0 : memref<?xf32, #tiles>
//| non-normalizable-op at memref.dim: memref.dim keeps %old from being normalized: the new shape would not show that size, and no value here holds it; pass the size along as an index
//|   line 9: %start keeps its layout
    affine.yield %new : memref<?xf32, #tiles>
  }
  return
}
func.func @varying(%m: memref<2x3xf32, affine_map<(r, c) -> (c, r)>>) {
//| normalization-blocked at %m: %m cannot be normalized: memref.dim measures it along an axis that varies (line 19)
//|   line 19: memref.dim measures %m along an axis that varies
  affine.for %axis = 0 to 2 {
    %n = memref.dim %m, %axis : memref<2x3xf32, affine_map<(r, c) -> (c, r)>>
//| non-normalizable-op at memref.dim: memref.dim keeps %m from being normalized: its axis is not constant, so its result would no longer be a valid symbol
//|   line 17: %m keeps its layout
    affine.for %i = 0 to %n {
    }
  }
  return
}
