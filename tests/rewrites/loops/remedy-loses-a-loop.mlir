// Skewing %j writes its one iteration out, so the search for a way out ends there.
func.func @kernel(%a: memref<6x6xi32>) {
  affine.for %i = 1 to 4 {
    affine.for %j = 1 to 2 {
      affine.for %k = 0 to 4 {
        %v = affine.load %a[%i - 1, %k + %j] : memref<6x6xi32>
        affine.store %v, %a[%i, %k] : memref<6x6xi32>
      }
    }
  }
  return
}
// ===== steps: 3 unroll-jam=2
// refused: iteration (%i = 2, %j = 1, %k = 0) would read %a[1, 1] (line 6) before iteration (%i = 1, %j = 1, %k = 1) writes it (line 7)
