// The limit is the largest integer, so `%i + %limit` would overflow.
func.func @f(%A: memref<16xi64>, %x: i64) {
  %z = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %four = arith.constant 4 : i64
  %big = arith.constant 0x7fffffffffffffff : i64
  %a = arith.andi %x, %z : i64
  %limit = arith.ori %a, %big : i64
  %m = arith.minsi %limit, %four : i64
  scf.for %i = %z to %four step %one : i64 {
    %end = arith.addi %i, %m overflow<nsw> : i64
    scf.for %j = %i to %end step %one : i64 {
      %k = arith.index_cast %j : i64 to index
      memref.store %i, %A[%k] : memref<16xi64>
    }
  }
  return
}
// ===== steps: %i raise
// Raise the nest of %i to affine ops
// The limit is the largest integer, so `%i + %limit` would overflow.
func.func @f(%A: memref<16xi64>, %x: i64) {
  %z = arith.constant 0 : i64
  %four = arith.constant 4 : i64
  %big = arith.constant 0x7fffffffffffffff : i64
  %a = arith.andi %x, %z : i64
  %limit = arith.ori %a, %big : i64
  %m = arith.minsi %limit, %four : i64
  %m_index = arith.index_cast %m : i64 to index
  affine.for %i = 0 to 4 {
    %i_i64 = arith.index_cast %i : index to i64
    affine.for %j = affine_map<(d0) -> (d0)>(%i) to affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%m_index] {
      affine.store %i_i64, %A[%j] : memref<16xi64>
    }
  }
  return
}
