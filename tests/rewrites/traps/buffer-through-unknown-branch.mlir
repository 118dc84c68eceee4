// %p may be %t, and %q is %u, so both loads stay.
func.func @k(%x: i32, %y: i32) -> (i32, i32) {
  %t = memref.alloc() : memref<8xi32>
  %u = memref.alloc() : memref<8xi32>
  "other.jump"(%t)[^next] : (memref<8xi32>) -> ()
^next(%p: memref<8xi32>):
  affine.store %x, %t[0] : memref<8xi32>
  affine.store %y, %p[0] : memref<8xi32>
  %a = affine.load %t[0] : memref<8xi32>
  cf.br ^last(%u : memref<8xi32>)
^last(%q: memref<8xi32>):
  affine.store %x, %u[0] : memref<8xi32>
  affine.store %y, %q[0] : memref<8xi32>
  %b = affine.load %u[0] : memref<8xi32>
  return %a, %b : i32, i32
}
// ===== fix: forward
// unchanged
