// LLVM drops the minimum if the call promises a small result.
func.func private @g(i32) -> i32
func.func @f(%x: i32) -> i32 {
  %r = func.call @g(%x) : (i32) -> i32
  %eight = arith.constant 8 : i32
  %least = arith.minui %r, %eight : i32
  return %least : i32
}
// -----
// replace: @g(%x) => @g(%x) {res_attrs = [{llvm.range = #llvm.constant_range<i32, 0, 4>}]}
// ^ unproven
// -----
// replace: @g(%x) => @g(%x) {tag = 1}
// ^ equivalent
