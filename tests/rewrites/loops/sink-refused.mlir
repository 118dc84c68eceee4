func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i, 0] : memref<8x8xi32>
    affine.for %j = 2 to %n {
      affine.store %x, %a[%i, 1] : memref<8x8xi32>
    }
    affine.store %x, %a[%i, 2] : memref<8x8xi32>
  }
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      affine.store %x, %a[%i, %j] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 2 sink
// refused: the %j loop may end before it starts, and has ops on both sides
// ===== steps: 9 sink
// refused: no op with an effect stands beside the %j loop
