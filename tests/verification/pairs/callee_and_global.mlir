memref.global "private" @count : memref<i32> = dense<0>
func.func private @bump(%by: i32) {
  %cell = memref.get_global @count : memref<i32>
  %old = affine.load %cell[] : memref<i32>
  %new = arith.addi %old, %by : i32
  affine.store %new, %cell[] : memref<i32>
  return
}
func.func @main(%by: i32) {
  func.call @bump(%by) : (i32) -> ()
  return
}
// -----
// replace: arith.addi => arith.subi
// ^ different: with %by = 1, @count[] ends as -1, not 1
//   line 5 is now: %new = arith.subi %old, %by : i32
//   line 5 was: %new = arith.addi %old, %by : i32
// -----
memref.global "private" @count : memref<i32> = dense<0>
func.func @main(%by: i32) {
  %cell = memref.get_global @count : memref<i32>
  %old = affine.load %cell[] : memref<i32>
  %new = arith.addi %by, %old : i32
  affine.store %new, %cell[] : memref<i32>
  return
}
// ^ equivalent: proven for all inputs
