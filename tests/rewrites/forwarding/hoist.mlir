func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %n: index) {
  affine.for %i = 0 to 8 {
    %scale = affine.load %a[3] : memref<8xi32>
    %x = affine.load %b[%i] : memref<8xi32>
    %y = arith.muli %x, %scale : i32
    affine.store %y, %b[%i] : memref<8xi32>
  }
  return
}
// ===== line 3: Hoist
// refactor.rewrite: Hoist the load of %a[3] out of the %i loop (assumes %a and %b do not alias)
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %n: index) {
  %scale = affine.load %a[3] : memref<8xi32>
  affine.for %i = 0 to 8 {
    %x = affine.load %b[%i] : memref<8xi32>
    %y = arith.muli %x, %scale : i32
    affine.store %y, %b[%i] : memref<8xi32>
  }
  return
}
// ===== line 4: Hoist
// not offered
// ===== fix: forward
// unchanged
