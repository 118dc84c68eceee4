func.func @first(%a: memref<2048x2048xf32>, %x: f32) {
  affine.for %j = 0 to 2048 {
    affine.for %i = 0 to 2048 {
      affine.store %x, %a[%i, %j] : memref<2048x2048xf32>
    }
  }
  return
}
func.func @second(%a: memref<2048x2048xf32>, %x: f32) {
  affine.for %j = 0 to 2048 {
    affine.for %i = 0 to 2048 {
      affine.store %x, %a[%i, %j] : memref<2048x2048xf32>
    }
  }
  return
}
