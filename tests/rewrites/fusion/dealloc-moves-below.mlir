func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  memref.copy %a, %t : memref<8xi32> to memref<8xi32>
  affine.for %i = 0 to 8 {
    %x = affine.load %t[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : memref<8xi32>
  }
  memref.dealloc %t : memref<8xi32>
  %three = arith.constant 3 : i32
  affine.for %j = 0 to 8 {
    %v = affine.load %a[%j] : memref<8xi32>
    %w = arith.muli %v, %three : i32
    affine.store %w, %b[%j] : memref<8xi32>
  }
  return
}
// ===== fix: fuse
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  memref.copy %a, %t : memref<8xi32> to memref<8xi32>
  %three = arith.constant 3 : i32
  affine.for %j = 0 to 8 {
    %x = affine.load %t[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%j] : memref<8xi32>
    %v = affine.load %a[%j] : memref<8xi32>
    %w = arith.muli %v, %three : i32
    affine.store %w, %b[%j] : memref<8xi32>
  }
  memref.dealloc %t : memref<8xi32>
  return
}
