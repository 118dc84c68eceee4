// The first loop's iter_args and the second's result are both called %x.
func.func @kernel(%A: memref<8xf32>, %B: memref<8xf32>, %n: index) -> (f32, f32, f32) {
  %z = arith.constant 1.0 : f32
  %r:2 = affine.for %i = 0 to %n iter_args(%x = %z, %y = %z) -> (f32, f32) {
    %a = affine.load %A[%i] : memref<8xf32>
    %s = arith.addf %a, %x : f32
    affine.yield %y, %s : f32, f32
  }
  %u = arith.addf %r#0, %r#1 : f32
  %x = affine.for %i = 0 to 6 iter_args(%y = %z) -> (f32) {
    %a = affine.load %A[%i] : memref<8xf32>
    %b = affine.load %B[0] : memref<8xf32>
    %s = arith.addf %a, %b : f32
    affine.store %s, %B[0] : memref<8xf32>
    affine.yield %s : f32
  }
  return %u, %r#1, %x : f32, f32, f32
}
// ===== fix: fuse
// The first loop's iter_args and the second's result are both called %x.
func.func @kernel(%A: memref<8xf32>, %B: memref<8xf32>, %n: index) -> (f32, f32, f32) {
  %z = arith.constant 1.0 : f32
  %i_upper = affine.max affine_map<()[s0] -> (6, s0)>()[%n]
  %r:2, %x = affine.for %i = 0 to %i_upper iter_args(%x = %z, %y_1 = %z, %y = %z) -> (f32, f32, f32) {
    %x_next, %y_next = affine.if affine_set<(d0)[s0] : (s0 - d0 - 1 >= 0)>(%i)[%n] -> (f32, f32) {
      %a = affine.load %A[%i] : memref<8xf32>
      %s = arith.addf %a, %x : f32
      affine.yield %y_1, %s : f32, f32
    } else {
      affine.yield %x, %y_1 : f32, f32
    }
    %y_next_1 = affine.if affine_set<(d0) : (5 - d0 >= 0)>(%i) -> (f32) {
      %a = affine.load %A[%i] : memref<8xf32>
      %b = affine.load %B[0] : memref<8xf32>
      %s = arith.addf %a, %b : f32
      affine.store %s, %B[0] : memref<8xf32>
      affine.yield %s : f32
    } else {
      affine.yield %y : f32
    }
    affine.yield %x_next, %y_next, %y_next_1 : f32, f32, f32
  }
  %u = arith.addf %r#0, %r#1 : f32
  return %u, %r#1, %x : f32, f32, f32
}
