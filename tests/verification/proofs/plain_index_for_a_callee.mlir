// An index is plain data also where only a callee computes with it.
func.func private @g(%x: index) -> index {
  %four = arith.constant 4 : index
  %m = arith.muli %x, %four : index
  %d = arith.divsi %m, %four : index
  return %d : index
}
func.func @f(%h: index) -> index {
  %r = func.call @g(%h) : (index) -> index
  return %r : index
}
// -----
// replace: return %d => return %x
// ^ different
