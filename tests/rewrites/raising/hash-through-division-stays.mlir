// Each factor is moderate, but together they overflow, and `remui` then differs from `mod`.
func.func @f(%A: memref<7xi64>, %x: i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %k = arith.constant 1099511627689 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %h = arith.muli %i, %k : index
    %d = arith.divui %h, %c7 : index
    %g = arith.muli %d, %k : index
    %r = arith.remui %g, %c7 : index
    %v = arith.index_cast %i : index to i64
    memref.store %v, %A[%r] : memref<7xi64>
  }
  return
}
// ===== steps: %i raise
// Raise the nest of %i to affine ops, except the memref.store at line 14 (its subscript `%r` is the `arith.remui` of `%g`, which may be negative)
// Each factor is moderate, but together they overflow, and `remui` then differs from `mod`.
func.func @f(%A: memref<7xi64>, %x: i64) {
  %c7 = arith.constant 7 : index
  %k = arith.constant 1099511627689 : index
  affine.for %i = 0 to 8 {
    %h = arith.muli %i, %k : index
    %d = arith.divui %h, %c7 : index
    %g = arith.muli %d, %k : index
    %r = arith.remui %g, %c7 : index
    %v = arith.index_cast %i : index to i64
    memref.store %v, %A[%r] : memref<7xi64>
  }
  return
}
