func.func private @external(i32)
func.func private @reads(%m: memref<8xi32>) -> i32 {
  %v = affine.load %m[0] : memref<8xi32>
  return %v : i32
}
func.func private @writes_by_recursion(%p: memref<8xi32>, %q: memref<8xi32>, %x: i32) {
  affine.store %x, %p[0] : memref<8xi32>
  call @writes_by_recursion(%q, %p, %x) : (memref<8xi32>, memref<8xi32>, i32) -> ()
  return
}
func.func @f(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32) {
  %local = memref.alloca() : memref<8xi32>
  affine.store %x, %local[0] : memref<8xi32>
  affine.store %x, %a[0] : memref<8xi32>
  %r = call @reads(%a) : (memref<8xi32>) -> i32
  %after_reader = affine.load %a[0] : memref<8xi32>
  // ^ forwardable-load: %a[0] still holds %x, which was stored at line 14
  call @writes_by_recursion(%b, %a, %x) : (memref<8xi32>, memref<8xi32>, i32) -> ()
  %after_writer = affine.load %a[0] : memref<8xi32>
  call @external(%x) : (i32) -> ()
  %after_unknown = affine.load %a[0] : memref<8xi32>
  %out_of_reach = affine.load %local[0] : memref<8xi32>
  // ^ forwardable-load: %local[0] still holds %x, which was stored at line 13
  return
}
