// set: assume-distinct-arguments = false
func.func @f(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32) {
  %first = affine.load %a[0] : memref<8xi32>
  affine.store %x, %b[0] : memref<8xi32>
  %second = affine.load %a[0] : memref<8xi32>
  return
}
