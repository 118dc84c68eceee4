// %b is the caller's, so its copy stays. The copy to %t goes once its only load has moved.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32) -> (i32, i32) {
  affine.store %x, %a[0] : memref<8xi32>
  memref.copy %a, %b : memref<8xi32> to memref<8xi32>
  %t = memref.alloc() : memref<8xi32>
  memref.copy %a, %t : memref<8xi32> to memref<8xi32>
  affine.for %i = 0 to 8 {
    %v = affine.load %t[%i] : memref<8xi32>
    %s = arith.muli %v, %v : i32
    affine.store %s, %a[%i] : memref<8xi32>
  }
  %first = affine.load %b[0] : memref<8xi32>
  %second = affine.load %b[1] : memref<8xi32>
  return %first, %second : i32, i32
}
// ===== line 8: Load from
// quickfix, preferred: Load from %a instead of its copy
// %b is the caller's, so its copy stays. The copy to %t goes once its only load has moved.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32) -> (i32, i32) {
  affine.store %x, %a[0] : memref<8xi32>
  memref.copy %a, %b : memref<8xi32> to memref<8xi32>
  %t = memref.alloc() : memref<8xi32>
  memref.copy %a, %t : memref<8xi32> to memref<8xi32>
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : memref<8xi32>
    %s = arith.muli %v, %v : i32
    affine.store %s, %a[%i] : memref<8xi32>
  }
  %first = affine.load %b[0] : memref<8xi32>
  %second = affine.load %b[1] : memref<8xi32>
  return %first, %second : i32, i32
}
// ===== line 12: Forward
// quickfix, preferred: Forward the stored value %x and remove this load (assumes %a and %b do not alias)
// %b is the caller's, so its copy stays. The copy to %t goes once its only load has moved.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32) -> (i32, i32) {
  affine.store %x, %a[0] : memref<8xi32>
  memref.copy %a, %b : memref<8xi32> to memref<8xi32>
  %t = memref.alloc() : memref<8xi32>
  memref.copy %a, %t : memref<8xi32> to memref<8xi32>
  affine.for %i = 0 to 8 {
    %v = affine.load %t[%i] : memref<8xi32>
    %s = arith.muli %v, %v : i32
    affine.store %s, %a[%i] : memref<8xi32>
  }
  %second = affine.load %b[1] : memref<8xi32>
  return %x, %second : i32, i32
}
// ===== line 13: Load from
// not offered
// ===== fix: forward
// %b is the caller's, so its copy stays. The copy to %t goes once its only load has moved.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32) -> (i32, i32) {
  affine.store %x, %a[0] : memref<8xi32>
  memref.copy %a, %b : memref<8xi32> to memref<8xi32>
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : memref<8xi32>
    %s = arith.muli %v, %v : i32
    affine.store %s, %a[%i] : memref<8xi32>
  }
  %second = affine.load %b[1] : memref<8xi32>
  return %x, %second : i32, i32
}
