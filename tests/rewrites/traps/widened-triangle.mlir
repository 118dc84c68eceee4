// Widening %i widens %j too, so the `mod` has to stay.
func.func @kernel(%A: memref<8xi32>, %B: memref<9x9xi32>, %C: memref<9x9xi32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 1 to affine_map<(d0) -> (d0 + 2)>(%i) {
      %a = affine.load %A[(%j - 1) mod 6] : memref<8xi32>
      affine.store %a, %B[%i, %j] : memref<9x9xi32>
    }
  }
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) {
      %a = affine.load %B[%i, %j + 1] : memref<9x9xi32>
      affine.store %a, %C[%i, %j] : memref<9x9xi32>
    }
  }
  return
}
// ===== fix: fuse
// Widening %i widens %j too, so the `mod` has to stay.
func.func @kernel(%A: memref<8xi32>, %B: memref<9x9xi32>, %C: memref<9x9xi32>) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) {
      %a_1 = affine.load %A[%j mod 6] : memref<8xi32>
      affine.store %a_1, %B[%i, %j + 1] : memref<9x9xi32>
      affine.if affine_set<(d0) : (5 - d0 >= 0)>(%i) {
        %a = affine.load %B[%i, %j + 1] : memref<9x9xi32>
        affine.store %a, %C[%i, %j] : memref<9x9xi32>
      }
    }
  }
  return
}
