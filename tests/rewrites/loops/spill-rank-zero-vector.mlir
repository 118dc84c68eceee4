// An affine vector access takes no vector of rank 0.
func.func @f(%A: memref<4xi64>, %x: i64, %n: index) {
  %c0 = arith.constant 0 : index
  %v = vector.broadcast %x : i64 to vector<i64>
  %r = affine.for %i = 0 to %n iter_args(%p = %v) -> (vector<i64>) {
    %s = arith.addi %p, %p : vector<i64>
    affine.yield %s : vector<i64>
  }
  vector.store %r, %A[%c0] : memref<4xi64>, vector<i64>
  return
}
// ===== steps: %i spill
// refused: the vector.store at line 9 moves a vector of rank 0, which no affine access can
