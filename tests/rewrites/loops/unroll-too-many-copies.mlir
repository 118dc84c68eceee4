func.func @f(%a: memref<400xf32>, %x: f32) {
  affine.for %i = 0 to 400 {
    affine.store %x, %a[%i] : memref<400xf32>
  }
  return
}
// ===== steps: 2 unroll=full
// refused: 400 copies of the body of the %i loop are past the limit of 256
// ===== steps: 2 unroll=300
// refused: 300 copies of the body of the %i loop are past the limit of 256
