// Row %r reads row %r - 1 two columns ahead. Jamming rows reads those cells too early.
func.func @kernel(%g: memref<7x9xi32>) {
  affine.for %r = 1 to 7 {
    affine.for %c = 0 to 7 {
      %up = affine.load %g[%r - 1, %c + 2] : memref<7x9xi32>
      %d = arith.addi %up, %up : i32
      affine.store %d, %g[%r, %c] : memref<7x9xi32>
    }
  }
  return
}
// ===== steps: 3 unroll-jam=2
// refused: iteration (%r = 2, %c = 0) would read %g[1, 2] (line 5) before iteration (%r = 1, %c = 2) writes it (line 7); legal after skewing %c by 2 (skew=2 at line 3)
