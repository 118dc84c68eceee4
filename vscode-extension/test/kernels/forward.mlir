func.func @square(%a: memref<8xf32>, %b: memref<8xf32>, %v: f32) {
  affine.for %i = 0 to 8 {
    affine.store %v, %a[%i] : memref<8xf32>
    %x = affine.load %a[%i] : memref<8xf32>
    %y = "arith.mulf"(%v, %v) {note = "größe 🙂"} : (f32, f32) -> f32 %z = arith.mulf %x, %y : f32
    affine.store %z, %b[%i] : memref<8xf32>
  }
  return
}
