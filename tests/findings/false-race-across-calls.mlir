// No race: each call gives the loop one iteration, though the values of two calls would give more.
func.func private @mark(%flag: memref<f32>, %x: f32, %from: index, %to: index) {
  affine.parallel (%i) = (symbol(%from)) to (symbol(%to)) {
    affine.store %x, %flag[] : memref<f32>
  }
  return
}
func.func @main(%flag: memref<f32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  call @mark(%flag, %x, %c0, %c1) : (memref<f32>, f32, index, index) -> ()
  call @mark(%flag, %x, %c1, %c2) : (memref<f32>, f32, index, index) -> ()
  return
}
