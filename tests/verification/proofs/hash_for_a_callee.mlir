// A callee's proof that assumes no overflow does not cover a hash that it is passed.
func.func private @g(%x: index) -> index {
  %four = arith.constant 4 : index
  %m = arith.muli %x, %four : index
  %d = arith.divsi %m, %four : index
  return %d : index
}
func.func @f(%y: index) -> index {
  %k = arith.constant 6364136223846793005 : index
  %h = arith.muli %y, %k : index
  %r = func.call @g(%h) : (index) -> index
  return %r : index
}
// -----
// replace: return %d => return %x
// ^ different
