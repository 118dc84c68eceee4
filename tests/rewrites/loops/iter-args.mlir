// Two totals, with results that share a name.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) -> (i32, i32) {
  %r:2 = affine.for %i = 0 to %n iter_args(%sum = %x, %product = %x) -> (i32, i32) {
    %v = affine.load %a[%i] : memref<8xi32>
    %s = arith.addi %sum, %v : i32
    %p = arith.muli %product, %v : i32
    affine.yield %s, %p : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}
// ===== steps: 3 distribute
// Distribute %i
// Two totals, with results that share a name.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) -> (i32, i32) {
  %r_final = affine.for %i = 0 to %n iter_args(%sum = %x) -> (i32) {
    %v = affine.load %a[%i] : memref<8xi32>
    %s = arith.addi %sum, %v : i32
    affine.yield %s : i32
  }
  %r_final_1 = affine.for %i = 0 to %n iter_args(%product = %x) -> (i32) {
    %v = affine.load %a[%i] : memref<8xi32>
    %p = arith.muli %product, %v : i32
    affine.yield %p : i32
  }
  return %r_final, %r_final_1 : i32, i32
}
// ===== steps: 3 unroll=3
// Unroll %i by 3
// Two totals, with results that share a name.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) -> (i32, i32) {
  %sum_partial, %product_partial = affine.for %i = 0 to affine_map<()[s0] -> (s0 - 2)>()[%n] step 3 iter_args(%sum = %x, %product = %x) -> (i32, i32) {
    %v = affine.load %a[%i] : memref<8xi32>
    %s = arith.addi %sum, %v : i32
    %p = arith.muli %product, %v : i32
    %v_1 = affine.load %a[%i + 1] : memref<8xi32>
    %s_1 = arith.addi %s, %v_1 : i32
    %p_1 = arith.muli %p, %v_1 : i32
    %v_2 = affine.load %a[%i + 2] : memref<8xi32>
    %s_2 = arith.addi %s_1, %v_2 : i32
    %p_2 = arith.muli %p_1, %v_2 : i32
    affine.yield %s_2, %p_2 : i32, i32
  }
  %r:2 = affine.for %i = max affine_map<()[s0] -> (0, (s0 floordiv 3) * 3)>()[%n] to %n iter_args(%sum = %sum_partial, %product = %product_partial) -> (i32, i32) {
    %v = affine.load %a[%i] : memref<8xi32>
    %s = arith.addi %sum, %v : i32
    %p = arith.muli %product, %v : i32
    affine.yield %s, %p : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}
// ===== steps: 3 tile=2
// Tile %i by 2
// Two totals, with results that share a name.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) -> (i32, i32) {
  %r:2 = affine.for %i_tile = 0 to %n step 2 iter_args(%sum_tile = %x, %product_tile = %x) -> (i32, i32) {
    %sum_partial, %product_partial = affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to min affine_map<(d0)[s0] -> (s0, d0 + 2)>(%i_tile)[%n] iter_args(%sum = %sum_tile, %product = %product_tile) -> (i32, i32) {
      %v = affine.load %a[%i] : memref<8xi32>
      %s = arith.addi %sum, %v : i32
      %p = arith.muli %product, %v : i32
      affine.yield %s, %p : i32, i32
    }
    affine.yield %sum_partial, %product_partial : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}
// ===== steps: 3 peel
// Peel %i
// Two totals, with results that share a name.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) -> (i32, i32) {
  %sum_next, %product_next = affine.if affine_set<()[s0] : (s0 - 1 >= 0)>()[%n] -> (i32, i32) {
    %v_1 = affine.load %a[0] : memref<8xi32>
    %s_1 = arith.addi %x, %v_1 : i32
    %p_1 = arith.muli %x, %v_1 : i32
    affine.yield %s_1, %p_1 : i32, i32
  } else {
    affine.yield %x, %x : i32, i32
  }
  %r:2 = affine.for %i = 1 to %n iter_args(%sum = %sum_next, %product = %product_next) -> (i32, i32) {
    %v = affine.load %a[%i] : memref<8xi32>
    %s = arith.addi %sum, %v : i32
    %p = arith.muli %product, %v : i32
    affine.yield %s, %p : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}
// ===== steps: 3 unroll=full
// refused: the number of iterations of the %i loop is not a constant
// ===== steps: 3 parallelize
// refused: it is a reduction, whose order would change; the iterations only accumulate into %sum and %product
