// A product of 64-bit integers, which few machines multiply in vectors.
func.func @long_product(%A: memref<200x200xi64>, %B: memref<200x200xi64>, %C: memref<200x200xi64>) {
  affine.for %i = 0 to 200 {
    affine.for %j = 0 to 200 {
      affine.for %k = 0 to 200 {
        %x = affine.load %A[%i, %k] : memref<200x200xi64>
        %y = affine.load %B[%j, %k] : memref<200x200xi64>
        %old = affine.load %C[%i, %j] : memref<200x200xi64>
        %p = arith.muli %x, %y : i64
        %new = arith.addi %old, %p : i64
        affine.store %new, %C[%i, %j] : memref<200x200xi64>
      }
    }
  }
  return
}
