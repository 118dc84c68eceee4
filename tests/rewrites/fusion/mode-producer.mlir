// set: fusion.mode = "producer"
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %c: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
    %x = affine.load %a[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %c[%j] : memref<8xi32>
  }
  return
}
// ===== fix: fuse
// unchanged
// ===== line 8: Fuse with
// refactor.rewrite: Fuse with the loop at line 3, at depth 1: one pass over %a instead of two (assumes distinct arguments)
// set: fusion.mode = "producer"
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %c: memref<8xi32>) {
  affine.for %j = 0 to 8 {
    %x_1 = affine.load %a[%j] : memref<8xi32>
    %y_1 = arith.muli %x_1, %x_1 : i32
    affine.store %y_1, %b[%j] : memref<8xi32>
    %x = affine.load %a[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %c[%j] : memref<8xi32>
  }
  return
}
