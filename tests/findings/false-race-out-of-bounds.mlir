// no race: %n <= 64 in any run that stays in bounds.
func.func @f(%A: memref<128xf32>, %n: index) {
  affine.parallel (%i) = (0) to (symbol(%n)) {
    %v = affine.load %A[%i] : memref<128xf32>
    affine.store %v, %A[%i + 64] : memref<128xf32>
  }
  return
}
