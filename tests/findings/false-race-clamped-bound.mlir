// no race: %lo >= 1.
func.func @f(%A: memref<128xf32>, %k: index) {
  %c1 = arith.constant 1 : index
  %lo = arith.maxsi %k, %c1 : index
  affine.parallel (%i) = (symbol(%lo)) to (128) {
    %p = affine.load %A[0] : memref<128xf32>
    %v = affine.load %A[%i] : memref<128xf32>
    %d = arith.divf %v, %p : f32
    affine.store %d, %A[%i] : memref<128xf32>
  }
  return
}
