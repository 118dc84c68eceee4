func.func @kernel(%m: memref<4x4xi32>, %total: memref<2xi32>) {
  affine.for %c = 0 to 4 {
    affine.for %r = 0 to 4 {
      %x = affine.load %m[%r, %c] : memref<4x4xi32>
      %old = affine.load %total[0] : memref<2xi32>
      %less = arith.subi %old, %x : i32
      affine.store %less, %total[0] : memref<2xi32>
      %best = affine.load %total[1] : memref<2xi32>
      %keeps = arith.cmpi sge, %best, %x : i32
      %max = arith.select %keeps, %best, %x : i32
      affine.store %max, %total[1] : memref<2xi32>
    }
  }
  return
}
// ===== steps: 2 interchange
// Interchange %c and %r (assumes %m and %total do not alias)
func.func @kernel(%m: memref<4x4xi32>, %total: memref<2xi32>) {
  affine.for %r = 0 to 4 {
    affine.for %c = 0 to 4 {
      %x = affine.load %m[%r, %c] : memref<4x4xi32>
      %old = affine.load %total[0] : memref<2xi32>
      %less = arith.subi %old, %x : i32
      affine.store %less, %total[0] : memref<2xi32>
      %best = affine.load %total[1] : memref<2xi32>
      %keeps = arith.cmpi sge, %best, %x : i32
      %max = arith.select %keeps, %best, %x : i32
      affine.store %max, %total[1] : memref<2xi32>
    }
  }
  return
}
// ===== steps: 2 parallelize
// refused: iteration (%c = 1, %r = 0) reads %total[0], written at (%c = 0, %r = 0) (read after write, line 5 and line 7)
