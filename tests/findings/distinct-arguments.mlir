func.func @distinct(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32) {
  %first = affine.load %a[0] : memref<8xi32>
  affine.store %x, %b[0] : memref<8xi32>
  %second = affine.load %a[0] : memref<8xi32>
  // ^ redundant-load: %a[0] was already loaded as %first at line 2, and has not changed (assumes %a and %b do not alias)
  return
}
func.func @shown_to_alias(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32) {
  %first = affine.load %a[0] : memref<8xi32>
  affine.store %x, %b[0] : memref<8xi32>
  %second = affine.load %a[0] : memref<8xi32>
  return
}
func.func @caller(%m: memref<8xi32>, %x: i32) {
  call @shown_to_alias(%m, %m, %x) : (memref<8xi32>, memref<8xi32>, i32) -> ()
  return
}
