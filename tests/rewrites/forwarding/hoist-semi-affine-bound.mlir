// The guard tests a bound that is a product. A loop that never runs has nothing to hoist.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) -> i32 {
  %r = affine.for %i = 1 to affine_map<()[s0] -> (s0 * s0)>()[%n] iter_args(%s = %x) -> (i32) {
    %v = affine.load %a[0] : memref<8xi32>
    %u = affine.load %a[1] : memref<8xi32>
    %t = arith.addi %v, %u : i32
    affine.store %t, %a[0] : memref<8xi32>
    affine.yield %t : i32
  }
  affine.for %i = 4 to 4 {
    %v = affine.load %a[0] : memref<8xi32>
    affine.store %v, %a[1] : memref<8xi32>
  }
  return %r : i32
}
// ===== steps: 4 carry
// Carry %a[0] through the %i loop in iter_args, under a check that it runs
// The guard tests a bound that is a product. A loop that never runs has nothing to hoist.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) -> i32 {
  %r = affine.if affine_set<()[s0] : (s0 * s0 - 2 >= 0)>()[%n] -> (i32) {
    %v_init = affine.load %a[0] : memref<8xi32>
    %r_ran, %v_final = affine.for %i = 1 to affine_map<()[s0] -> (s0 * s0)>()[%n] iter_args(%s = %x, %v = %v_init) -> (i32, i32) {
      %u = affine.load %a[1] : memref<8xi32>
      %t = arith.addi %v, %u : i32
      affine.yield %t, %t : i32, i32
    }
    affine.store %v_final, %a[0] : memref<8xi32>
    affine.yield %r_ran : i32
  } else {
    affine.yield %x : i32
  }
  affine.for %i = 4 to 4 {
    %v = affine.load %a[0] : memref<8xi32>
    affine.store %v, %a[1] : memref<8xi32>
  }
  return %r : i32
}
// ===== steps: 5 hoist
// Hoist the load of %a[1] out of the %i loop, under a check that it runs
// The guard tests a bound that is a product. A loop that never runs has nothing to hoist.
func.func @kernel(%a: memref<8xi32>, %x: i32, %n: index) -> i32 {
  %r = affine.if affine_set<()[s0] : (s0 * s0 - 2 >= 0)>()[%n] -> (i32) {
    %u = affine.load %a[1] : memref<8xi32>
    %r_ran = affine.for %i = 1 to affine_map<()[s0] -> (s0 * s0)>()[%n] iter_args(%s = %x) -> (i32) {
      %v = affine.load %a[0] : memref<8xi32>
      %t = arith.addi %v, %u : i32
      affine.store %t, %a[0] : memref<8xi32>
      affine.yield %t : i32
    }
    affine.yield %r_ran : i32
  } else {
    affine.yield %x : i32
  }
  affine.for %i = 4 to 4 {
    %v = affine.load %a[0] : memref<8xi32>
    affine.store %v, %a[1] : memref<8xi32>
  }
  return %r : i32
}
// ===== steps: 11 hoist
// refused: could not be proven legal: the loop has no iteration
