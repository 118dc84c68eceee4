// A compiler vectorizes this sum well, so it gets no register tile.
func.func @kernel(%A: memref<16x128xi8>, %B: memref<16x128xi8>, %C: memref<16x16xi32>) {
  affine.for %i = 0 to 16 {
    affine.for %j = 0 to 16 {
      affine.for %k = 0 to 128 {
        %a = affine.load %A[%i, %k] : memref<16x128xi8>
        %b = affine.load %B[%j, %k] : memref<16x128xi8>
        %old = affine.load %C[%i, %j] : memref<16x16xi32>
        %x = arith.extsi %a : i8 to i32
        %y = arith.extsi %b : i8 to i32
        %p = arith.muli %x, %y : i32
        %new = arith.addi %old, %p : i32
        affine.store %new, %C[%i, %j] : memref<16x16xi32>
      }
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i/%j unroll-jam=4: runs 4 iterations of %j side by side, for the next step
// @kernel/%i unroll-jam=4: runs 4 iterations of %i side by side: values stay in registers between their uses (assumes distinct arguments)
// @kernel forward: removes redundant loads, dead stores and unused buffers
// @kernel/%i/%j/%k carry: keeps the sums of %k in iter_args: no other store can then seem to overwrite them
// A compiler vectorizes this sum well, so it gets no register tile.
func.func @kernel(%A: memref<16x128xi8>, %B: memref<16x128xi8>, %C: memref<16x16xi32>) {
  affine.for %i = 0 to 16 step 4 {
    affine.for %j = 0 to 16 step 4 {
      %old_init = affine.load %C[%i, %j] : memref<16x16xi32>
      %old_1_init = affine.load %C[%i, %j + 1] : memref<16x16xi32>
      %old_2_init = affine.load %C[%i, %j + 2] : memref<16x16xi32>
      %old_3_init = affine.load %C[%i, %j + 3] : memref<16x16xi32>
      %old_4_init = affine.load %C[%i + 1, %j] : memref<16x16xi32>
      %old_5_init = affine.load %C[%i + 1, %j + 1] : memref<16x16xi32>
      %old_6_init = affine.load %C[%i + 1, %j + 2] : memref<16x16xi32>
      %old_7_init = affine.load %C[%i + 1, %j + 3] : memref<16x16xi32>
      %old_8_init = affine.load %C[%i + 2, %j] : memref<16x16xi32>
      %old_9_init = affine.load %C[%i + 2, %j + 1] : memref<16x16xi32>
      %old_10_init = affine.load %C[%i + 2, %j + 2] : memref<16x16xi32>
      %old_11_init = affine.load %C[%i + 2, %j + 3] : memref<16x16xi32>
      %old_12_init = affine.load %C[%i + 3, %j] : memref<16x16xi32>
      %old_13_init = affine.load %C[%i + 3, %j + 1] : memref<16x16xi32>
      %old_14_init = affine.load %C[%i + 3, %j + 2] : memref<16x16xi32>
      %old_15_init = affine.load %C[%i + 3, %j + 3] : memref<16x16xi32>
      %old_final, %old_1_final, %old_2_final, %old_3_final, %old_4_final, %old_5_final, %old_6_final, %old_7_final, %old_8_final, %old_9_final, %old_10_final, %old_11_final, %old_12_final, %old_13_final, %old_14_final, %old_15_final = affine.for %k = 0 to 128 iter_args(%old = %old_init, %old_1 = %old_1_init, %old_2 = %old_2_init, %old_3 = %old_3_init, %old_4 = %old_4_init, %old_5 = %old_5_init, %old_6 = %old_6_init, %old_7 = %old_7_init, %old_8 = %old_8_init, %old_9 = %old_9_init, %old_10 = %old_10_init, %old_11 = %old_11_init, %old_12 = %old_12_init, %old_13 = %old_13_init, %old_14 = %old_14_init, %old_15 = %old_15_init) -> (i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32) {
        %a = affine.load %A[%i, %k] : memref<16x128xi8>
        %b = affine.load %B[%j, %k] : memref<16x128xi8>
        %x = arith.extsi %a : i8 to i32
        %y = arith.extsi %b : i8 to i32
        %p = arith.muli %x, %y : i32
        %new = arith.addi %old, %p : i32
        %b_1 = affine.load %B[%j + 1, %k] : memref<16x128xi8>
        %x_1 = arith.extsi %a : i8 to i32
        %y_1 = arith.extsi %b_1 : i8 to i32
        %p_1 = arith.muli %x_1, %y_1 : i32
        %new_1 = arith.addi %old_1, %p_1 : i32
        %b_2 = affine.load %B[%j + 2, %k] : memref<16x128xi8>
        %x_2 = arith.extsi %a : i8 to i32
        %y_2 = arith.extsi %b_2 : i8 to i32
        %p_2 = arith.muli %x_2, %y_2 : i32
        %new_2 = arith.addi %old_2, %p_2 : i32
        %b_3 = affine.load %B[%j + 3, %k] : memref<16x128xi8>
        %x_3 = arith.extsi %a : i8 to i32
        %y_3 = arith.extsi %b_3 : i8 to i32
        %p_3 = arith.muli %x_3, %y_3 : i32
        %new_3 = arith.addi %old_3, %p_3 : i32
        %a_4 = affine.load %A[%i + 1, %k] : memref<16x128xi8>
        %x_4 = arith.extsi %a_4 : i8 to i32
        %y_4 = arith.extsi %b : i8 to i32
        %p_4 = arith.muli %x_4, %y_4 : i32
        %new_4 = arith.addi %old_4, %p_4 : i32
        %x_5 = arith.extsi %a_4 : i8 to i32
        %y_5 = arith.extsi %b_1 : i8 to i32
        %p_5 = arith.muli %x_5, %y_5 : i32
        %new_5 = arith.addi %old_5, %p_5 : i32
        %x_6 = arith.extsi %a_4 : i8 to i32
        %y_6 = arith.extsi %b_2 : i8 to i32
        %p_6 = arith.muli %x_6, %y_6 : i32
        %new_6 = arith.addi %old_6, %p_6 : i32
        %x_7 = arith.extsi %a_4 : i8 to i32
        %y_7 = arith.extsi %b_3 : i8 to i32
        %p_7 = arith.muli %x_7, %y_7 : i32
        %new_7 = arith.addi %old_7, %p_7 : i32
        %a_8 = affine.load %A[%i + 2, %k] : memref<16x128xi8>
        %x_8 = arith.extsi %a_8 : i8 to i32
        %y_8 = arith.extsi %b : i8 to i32
        %p_8 = arith.muli %x_8, %y_8 : i32
        %new_8 = arith.addi %old_8, %p_8 : i32
        %x_9 = arith.extsi %a_8 : i8 to i32
        %y_9 = arith.extsi %b_1 : i8 to i32
        %p_9 = arith.muli %x_9, %y_9 : i32
        %new_9 = arith.addi %old_9, %p_9 : i32
        %x_10 = arith.extsi %a_8 : i8 to i32
        %y_10 = arith.extsi %b_2 : i8 to i32
        %p_10 = arith.muli %x_10, %y_10 : i32
        %new_10 = arith.addi %old_10, %p_10 : i32
        %x_11 = arith.extsi %a_8 : i8 to i32
        %y_11 = arith.extsi %b_3 : i8 to i32
        %p_11 = arith.muli %x_11, %y_11 : i32
        %new_11 = arith.addi %old_11, %p_11 : i32
        %a_12 = affine.load %A[%i + 3, %k] : memref<16x128xi8>
        %x_12 = arith.extsi %a_12 : i8 to i32
        %y_12 = arith.extsi %b : i8 to i32
        %p_12 = arith.muli %x_12, %y_12 : i32
        %new_12 = arith.addi %old_12, %p_12 : i32
        %x_13 = arith.extsi %a_12 : i8 to i32
        %y_13 = arith.extsi %b_1 : i8 to i32
        %p_13 = arith.muli %x_13, %y_13 : i32
        %new_13 = arith.addi %old_13, %p_13 : i32
        %x_14 = arith.extsi %a_12 : i8 to i32
        %y_14 = arith.extsi %b_2 : i8 to i32
        %p_14 = arith.muli %x_14, %y_14 : i32
        %new_14 = arith.addi %old_14, %p_14 : i32
        %x_15 = arith.extsi %a_12 : i8 to i32
        %y_15 = arith.extsi %b_3 : i8 to i32
        %p_15 = arith.muli %x_15, %y_15 : i32
        %new_15 = arith.addi %old_15, %p_15 : i32
        affine.yield %new, %new_1, %new_2, %new_3, %new_4, %new_5, %new_6, %new_7, %new_8, %new_9, %new_10, %new_11, %new_12, %new_13, %new_14, %new_15 : i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32
      }
      affine.store %old_final, %C[%i, %j] : memref<16x16xi32>
      affine.store %old_1_final, %C[%i, %j + 1] : memref<16x16xi32>
      affine.store %old_2_final, %C[%i, %j + 2] : memref<16x16xi32>
      affine.store %old_3_final, %C[%i, %j + 3] : memref<16x16xi32>
      affine.store %old_4_final, %C[%i + 1, %j] : memref<16x16xi32>
      affine.store %old_5_final, %C[%i + 1, %j + 1] : memref<16x16xi32>
      affine.store %old_6_final, %C[%i + 1, %j + 2] : memref<16x16xi32>
      affine.store %old_7_final, %C[%i + 1, %j + 3] : memref<16x16xi32>
      affine.store %old_8_final, %C[%i + 2, %j] : memref<16x16xi32>
      affine.store %old_9_final, %C[%i + 2, %j + 1] : memref<16x16xi32>
      affine.store %old_10_final, %C[%i + 2, %j + 2] : memref<16x16xi32>
      affine.store %old_11_final, %C[%i + 2, %j + 3] : memref<16x16xi32>
      affine.store %old_12_final, %C[%i + 3, %j] : memref<16x16xi32>
      affine.store %old_13_final, %C[%i + 3, %j + 1] : memref<16x16xi32>
      affine.store %old_14_final, %C[%i + 3, %j + 2] : memref<16x16xi32>
      affine.store %old_15_final, %C[%i + 3, %j + 3] : memref<16x16xi32>
    }
  }
  return
}
