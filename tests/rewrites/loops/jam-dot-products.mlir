// Each copy of the inner loop keeps its own total and its own buffer.
func.func @kernel(%a: memref<8x8xi32>, %y: memref<8xi32>, %zero: i32) {
  affine.for %i = 0 to 7 {
    %t = memref.alloca() : memref<i32>
    %first = affine.load %a[%i, 0] : memref<8x8xi32>
    affine.store %first, %t[] : memref<i32>
    %sum = affine.for %j = 0 to 8 iter_args(%acc = %zero) -> i32 {
      %v = affine.load %a[%i, %j] : memref<8x8xi32>
      %f = affine.load %t[] : memref<i32>
      %p = arith.muli %v, %f : i32
      %s = arith.addi %acc, %p : i32
      affine.yield %s : i32
    }
    affine.store %sum, %y[%i] : memref<8xi32>
  }
  return
}
// ===== steps: 3 unroll-jam=2
// Unroll and jam %i by 2 (assumes %a and %y do not alias)
// Each copy of the inner loop keeps its own total and its own buffer.
func.func @kernel(%a: memref<8x8xi32>, %y: memref<8xi32>, %zero: i32) {
  affine.for %i = 0 to 6 step 2 {
    %t = memref.alloca() : memref<i32>
    %first = affine.load %a[%i, 0] : memref<8x8xi32>
    affine.store %first, %t[] : memref<i32>
    %t_1 = memref.alloca() : memref<i32>
    %first_1 = affine.load %a[%i + 1, 0] : memref<8x8xi32>
    affine.store %first_1, %t_1[] : memref<i32>
    %sum, %sum_1 = affine.for %j = 0 to 8 iter_args(%acc = %zero, %acc_1 = %zero) -> (i32, i32) {
      %v = affine.load %a[%i, %j] : memref<8x8xi32>
      %f = affine.load %t[] : memref<i32>
      %p = arith.muli %v, %f : i32
      %s = arith.addi %acc, %p : i32
      %v_1 = affine.load %a[%i + 1, %j] : memref<8x8xi32>
      %f_1 = affine.load %t_1[] : memref<i32>
      %p_1 = arith.muli %v_1, %f_1 : i32
      %s_1 = arith.addi %acc_1, %p_1 : i32
      affine.yield %s, %s_1 : i32, i32
    }
    affine.store %sum, %y[%i] : memref<8xi32>
    affine.store %sum_1, %y[%i + 1] : memref<8xi32>
  }
  %t = memref.alloca() : memref<i32>
  %first = affine.load %a[6, 0] : memref<8x8xi32>
  affine.store %first, %t[] : memref<i32>
  %sum = affine.for %j = 0 to 8 iter_args(%acc = %zero) -> i32 {
    %v = affine.load %a[6, %j] : memref<8x8xi32>
    %f = affine.load %t[] : memref<i32>
    %p = arith.muli %v, %f : i32
    %s = arith.addi %acc, %p : i32
    affine.yield %s : i32
  }
  affine.store %sum, %y[6] : memref<8xi32>
  return
}
// ===== steps: 3 interchange
// refused: the %j loop has iter_args, which cannot hold a value for each iteration of the %i loop at once
// ===== steps: 3 tile=2,2
// refused: the %j loop has iter_args, which cannot be held for a whole tile
// ===== steps: 3 unroll-jam=8
// refused: the %i loop has fewer than 8 iterations
