// True of integers, but the proof knows no algebra, and no run shows a difference.
func.func @double(%x: i32, %y: i32) -> i32 {
  %sum = arith.addi %x, %y : i32
  %result = arith.muli %sum, %x : i32
  return %result : i32
}
// -----
func.func @double(%x: i32, %y: i32) -> i32 {
  %xx = arith.muli %x, %x : i32
  %yx = arith.muli %y, %x : i32
  %result = arith.addi %xx, %yx : i32
  return %result : i32
}
// ^ unknown: there is no proof for the result: arith.addi at line 4 may not give what arith.muli at line 4 gave before
//   no run shows a difference
