// One trip cannot race, but its iter_args have no place in an affine.parallel.
func.func @kernel(%x: i32) -> i32 {
  %r = affine.for %i = 0 to 1 iter_args(%s = %x) -> i32 {
    %next = arith.muli %s, %s : i32
    affine.yield %next : i32
  }
  return %r : i32
}
// ===== steps: 3 parallelize
// refused: each iteration hands %s to the next
