// A hash wraps around at small sizes, and so does what is computed from it.
func.func @f(%A: memref<?xindex>, %n: index) {
  %k = arith.constant 7046029254386353131 : index
  %four = arith.constant 4 : index
  %h = arith.muli %n, %k : index
  %u = arith.muli %h, %four : index
  %d = arith.divsi %u, %four : index
  affine.for %i = 0 to %n {
    affine.store %d, %A[%i] : memref<?xindex>
  }
  return
}
// -----
// replace: store %d => store %h
// ^ different
// -----
// replace: muli %h, %four => muli %four, %h
// ^ equivalent
