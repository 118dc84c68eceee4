func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %n: index) {
  affine.for %i = 0 to 8 {
    %scale = affine.load %b[3] : memref<8xi32>
    %x = affine.load %b[%i] : memref<8xi32>
    %y = arith.muli %x, %scale : i32
    affine.store %y, %b[%i] : memref<8xi32>
  }
  return
}
// ===== line 3: Hoist
// not offered
