// Comments among the names of the results stay, once.
func.func @kernel(%A: memref<8xi32>, %z: i32, %n: index) -> i32 {
  %p, // sum
  %q = // last = previous
    affine.for %i = 0 to %n iter_args(%x = %z, %y = %z) -> (i32, i32) {
    %a = affine.load %A[0] : memref<8xi32>
    %s = arith.addi %a, %x : i32
    affine.store %s, %A[0] : memref<8xi32>
    %b = affine.load %A[1] : memref<8xi32>
    affine.yield %s, %b : i32, i32
  }
  return %p : i32
}
// ===== line 9: Hoist
// refactor.rewrite: Hoist the load of %A[1] out of the %i loop, under a check that it runs
// Comments among the names of the results stay, once.
func.func @kernel(%A: memref<8xi32>, %z: i32, %n: index) -> i32 {
  %p, %q = affine.if affine_set<()[s0] : (s0 - 1 >= 0)>()[%n] -> (i32, i32) {
    %b = affine.load %A[1] : memref<8xi32>
    // sum
    // last = previous
    %p_ran, %q_ran = affine.for %i = 0 to %n iter_args(%x = %z, %y = %z) -> (i32, i32) {
      %a = affine.load %A[0] : memref<8xi32>
      %s = arith.addi %a, %x : i32
      affine.store %s, %A[0] : memref<8xi32>
      affine.yield %s, %b : i32, i32
    }
    affine.yield %p_ran, %q_ran : i32, i32
  } else {
    affine.yield %z, %z : i32, i32
  }
  return %p : i32
}
// ===== line 6: Carry
// refactor.rewrite: Carry %A[0] through the %i loop in iter_args, under a check that it runs
// Comments among the names of the results stay, once.
func.func @kernel(%A: memref<8xi32>, %z: i32, %n: index) -> i32 {
  %p, %q = affine.if affine_set<()[s0] : (s0 - 1 >= 0)>()[%n] -> (i32, i32) {
    %a_init = affine.load %A[0] : memref<8xi32>
    // sum
    // last = previous
    %p_ran, %q_ran, %a_final = affine.for %i = 0 to %n iter_args(%x = %z, %y = %z, %a = %a_init) -> (i32, i32, i32) {
      %s = arith.addi %a, %x : i32
      %b = affine.load %A[1] : memref<8xi32>
      affine.yield %s, %b, %s : i32, i32, i32
    }
    affine.store %a_final, %A[0] : memref<8xi32>
    affine.yield %p_ran, %q_ran : i32, i32
  } else {
    affine.yield %z, %z : i32, i32
  }
  return %p : i32
}
