// set: fusion.fast-memory-space = 2
// set: fusion.local-buffer-threshold = 1
func.func @f(%a: memref<8xi32>, %b: memref<8xi32>) {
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
// set: fusion.fast-memory-space = 2
// set: fusion.local-buffer-threshold = 1
func.func @f(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<1xi32, 2>
  affine.for %j = 0 to 8 {
    %x_1 = affine.load %a[%j] : memref<8xi32>
    %y_1 = arith.muli %x_1, %x_1 : i32
    affine.store %y_1, %t[0] : memref<1xi32, 2>
    %x = affine.load %t[0] : memref<1xi32, 2>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%j] : memref<8xi32>
  }
  memref.dealloc %t : memref<1xi32, 2>
  return
}
