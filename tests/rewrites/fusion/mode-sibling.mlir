// set: fusion.mode = "sibling"
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %t[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
    %x = affine.load %t[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%j] : memref<8xi32>
  }
  memref.dealloc %t : memref<8xi32>
  return
}
// ===== fix: fuse
// unchanged
