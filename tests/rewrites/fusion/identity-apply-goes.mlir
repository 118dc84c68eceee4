func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  affine.for %i = 0 to 7 {
    %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %v = affine.load %a[%next] : memref<8xi32>
    affine.store %v, %t[%next] : memref<8xi32>
  }
  affine.for %j = 1 to 8 {
    %x = affine.load %t[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%j] : memref<8xi32>
  }
  memref.dealloc %t : memref<8xi32>
  return
}
// ===== fix: fuse
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<1xi32>
  affine.for %j = 1 to 8 {
    %v = affine.load %a[%j] : memref<8xi32>
    affine.store %v, %t[0] : memref<1xi32>
    %x = affine.load %t[0] : memref<1xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%j] : memref<8xi32>
  }
  memref.dealloc %t : memref<1xi32>
  return
}
