func.func @kernel(%A: memref<8xf32>, %S: memref<4xf32>, %n: index) {
  affine.for %i = 0 to %n {
    %v = affine.load %A[%i] : memref<8xf32>
    %sum = affine.load %S[0] : memref<4xf32>
    %product = affine.load %S[1] : memref<4xf32>
    %seen = affine.load %S[2] : memref<4xf32>
    %s = arith.addf %sum, %product : f32
    %p = arith.mulf %sum, %v : f32
    affine.store %p, %S[1] : memref<4xf32>
    affine.store %s, %S[0] : memref<4xf32>
    affine.store %v, %S[2] : memref<4xf32>
    // This one sees the cell of %seen, which therefore stays in memory.
    %w = affine.load %S[%i mod 2 + 2] : memref<4xf32>
    %x = arith.addf %w, %seen : f32
    affine.store %x, %A[%i] : memref<8xf32>
  }
  return
}
// ===== steps: %i carry
// Carry 2 cells through the %i loop in iter_args, under a check that it runs (assumes %S and %A do not alias)
func.func @kernel(%A: memref<8xf32>, %S: memref<4xf32>, %n: index) {
  affine.if affine_set<()[s0] : (s0 - 1 >= 0)>()[%n] {
    %sum_init = affine.load %S[0] : memref<4xf32>
    %product_init = affine.load %S[1] : memref<4xf32>
    %sum_final, %product_final = affine.for %i = 0 to %n iter_args(%sum = %sum_init, %product = %product_init) -> (f32, f32) {
      %v = affine.load %A[%i] : memref<8xf32>
      %seen = affine.load %S[2] : memref<4xf32>
      %s = arith.addf %sum, %product : f32
      %p = arith.mulf %sum, %v : f32
      affine.store %v, %S[2] : memref<4xf32>
      // This one sees the cell of %seen, which therefore stays in memory.
      %w = affine.load %S[%i mod 2 + 2] : memref<4xf32>
      %x = arith.addf %w, %seen : f32
      affine.store %x, %A[%i] : memref<8xf32>
      affine.yield %s, %p : f32, f32
    }
    affine.store %product_final, %S[1] : memref<4xf32>
    affine.store %sum_final, %S[0] : memref<4xf32>
  }
  return
}
