// The cast may be valid only once the assertion has passed.
// set: assume-distinct-arguments = true
func.func @f(%A: memref<?xf32>, %k: index, %ok: i1, %out: memref<4xf32>) {
  %t = memref.alloc() : memref<4xf32>
  %r = memref.rank %t : memref<4xf32>
  cf.assert %ok, "range"
  %s = memref.cast %A : memref<?xf32> to memref<4xf32>
  memref.copy %s, %t : memref<4xf32> to memref<4xf32>
  linalg.copy ins(%t : memref<4xf32>) outs(%out : memref<4xf32>)
  return
}
// ===== fix: forward
// unchanged
