// A callee's arithmetic overflows on the constant that it is passed.
func.func private @g(%x: index) -> index {
  %four = arith.constant 4 : index
  %m = arith.muli %x, %four : index
  %d = arith.divsi %m, %four : index
  return %d : index
}
func.func @f() -> index {
  %h = arith.constant 4611686018427387905 : index
  %r = func.call @g(%h) : (index) -> index
  return %r : index
}
// -----
// replace: return %d => return %x
// ^ different
