func.func @kernel(%a: memref<8xf32>, %b: memref<8xf32>, %n: index) {
  affine.for %i = 0 to 8 {
    %x = affine.load %b[7 - %i] : memref<8xf32>
    %sum = affine.load %b[0] : memref<8xf32>
    %next = arith.addf %sum, %x : f32
    affine.store %next, %b[0] : memref<8xf32>
  }
  return
}
// ===== line 4: iter_args
// not offered
