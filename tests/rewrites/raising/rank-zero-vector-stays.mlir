// An affine vector access takes no vector of rank 0.
func.func @f(%A: memref<8xi64>, %S: memref<i64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %v = vector.load %S[] : memref<i64>, vector<i64>
    vector.store %v, %A[%i] : memref<8xi64>, vector<i64>
  }
  return
}
// ===== steps: %i raise
// Raise the nest of %i to affine ops, except the vector.load at line 7 (its vector has rank 0, which an affine vector access cannot move) and 1 more op
// An affine vector access takes no vector of rank 0.
func.func @f(%A: memref<8xi64>, %S: memref<i64>) {
  affine.for %i = 0 to 8 {
    %v = vector.load %S[] : memref<i64>, vector<i64>
    vector.store %v, %A[%i] : memref<8xi64>, vector<i64>
  }
  return
}
