// The memref from the table may be the global, however its type is spaced.
// set: assume-distinct-arguments = true
memref.global @g : memref<4xi32> = dense<0>
func.func @f(%table: memref <1xmemref<4xi32>>, %x: i32, %y: i32) -> i32 {
  %g = memref.get_global @g : memref<4xi32>
  %p = affine.load %table[0] : memref <1xmemref<4xi32>>
  affine.store %x, %g[0] : memref<4xi32>
  affine.store %y, %p[0] : memref<4xi32>
  %v = affine.load %g[0] : memref<4xi32>
  return %v : i32
}
// ===== fix: forward
// unchanged
