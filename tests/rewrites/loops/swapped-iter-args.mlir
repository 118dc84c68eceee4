// The carried values change places in each iteration, and the variable is an operand.
func.func @kernel(%x: i32, %y: i32) -> i32 {
  %p, %q = affine.for %i = 1 to 7 step 2 iter_args(%a = %x, %b = %y) -> (i32, i32) {
    %k = arith.index_cast %i : index to i32
    %s = arith.addi %a, %k : i32
    affine.yield %b, %s : i32, i32
  }
  %k = arith.subi %p, %q : i32
  return %k : i32
}
// ===== steps: 3 unroll=full
// Unroll %i fully
// The carried values change places in each iteration, and the variable is an operand.
func.func @kernel(%x: i32, %y: i32) -> i32 {
  %i = arith.constant 1 : index
  %k_1 = arith.index_cast %i : index to i32
  %s = arith.addi %x, %k_1 : i32
  %i_1 = arith.constant 3 : index
  %k_2 = arith.index_cast %i_1 : index to i32
  %s_1 = arith.addi %y, %k_2 : i32
  %i_2 = arith.constant 5 : index
  %k_3 = arith.index_cast %i_2 : index to i32
  %s_2 = arith.addi %s, %k_3 : i32
  %k = arith.subi %s_1, %s_2 : i32
  return %k : i32
}
// ===== steps: 3 unroll=2
// Unroll %i by 2
// The carried values change places in each iteration, and the variable is an operand.
func.func @kernel(%x: i32, %y: i32) -> i32 {
  %i = arith.constant 1 : index
  %k_1 = arith.index_cast %i : index to i32
  %s = arith.addi %x, %k_1 : i32
  %i_1 = arith.constant 3 : index
  %k_2 = arith.index_cast %i_1 : index to i32
  %s_1 = arith.addi %y, %k_2 : i32
  %i_2 = arith.constant 5 : index
  %k_3 = arith.index_cast %i_2 : index to i32
  %s_2 = arith.addi %s, %k_3 : i32
  %k = arith.subi %s_1, %s_2 : i32
  return %k : i32
}
// ===== steps: 3 distribute
// refused: iteration %i = 3 would read the carried value %b before iteration %i = 1 writes it
