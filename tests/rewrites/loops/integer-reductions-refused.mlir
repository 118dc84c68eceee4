func.func @kernel(%m: memref<4x4xi32>, %total: memref<1xi32>) {
  // The partial sums are seen.
  affine.for %c = 0 to 4 {
    affine.for %r = 0 to 4 {
      %x = affine.load %m[%r, %c] : memref<4x4xi32>
      %old = affine.load %total[0] : memref<1xi32>
      %new = arith.addi %old, %x : i32
      affine.store %new, %total[0] : memref<1xi32>
      affine.store %new, %m[%r, %c] : memref<4x4xi32>
    }
  }
  // The total is subtracted from the term.
  affine.for %c = 0 to 4 {
    affine.for %r = 0 to 4 {
      %x = affine.load %m[%r, %c] : memref<4x4xi32>
      %old = affine.load %total[0] : memref<1xi32>
      %new = arith.subi %x, %old : i32
      affine.store %new, %total[0] : memref<1xi32>
    }
  }
  // Two operators take turns.
  affine.for %c = 0 to 4 {
    affine.for %r = 0 to 4 {
      %x = affine.load %m[%r, %c] : memref<4x4xi32>
      %old = affine.load %total[0] : memref<1xi32>
      %sum = arith.addi %old, %x : i32
      affine.store %sum, %total[0] : memref<1xi32>
      %again = affine.load %total[0] : memref<1xi32>
      %new = arith.xori %again, %x : i32
      affine.store %new, %total[0] : memref<1xi32>
    }
  }
  // A partial sum in another order may overflow.
  affine.for %c = 0 to 4 {
    affine.for %r = 0 to 4 {
      %x = affine.load %m[%r, %c] : memref<4x4xi32>
      %old = affine.load %total[0] : memref<1xi32>
      %new = arith.addi %old, %x overflow<nsw> : i32
      affine.store %new, %total[0] : memref<1xi32>
    }
  }
  return
}
// ===== steps: 3 interchange
// refused: iteration (%c = 1, %r = 0) would overwrite %total[0] (line 8) before iteration (%c = 0, %r = 1) reads it (line 6); legal after skewing %r by 3 (skew=3 at line 3)
// ===== steps: 13 interchange
// refused: iteration (%c = 1, %r = 0) would overwrite %total[0] (line 18) before iteration (%c = 0, %r = 1) reads it (line 16); legal after skewing %r by 3 (skew=3 at line 13)
// ===== steps: 22 interchange
// refused: iteration (%c = 1, %r = 0) would overwrite %total[0] (line 30) before iteration (%c = 0, %r = 1) reads it (line 25); legal after skewing %r by 3 (skew=3 at line 22)
// ===== steps: 34 interchange
// refused: iteration (%c = 1, %r = 0) would overwrite %total[0] (line 39) before iteration (%c = 0, %r = 1) reads it (line 37); legal after skewing %r by 3 (skew=3 at line 34)
