// A value that is not modelled stays merely unknown when it passes through a large buffer.
func.func @f(%A: memref<2000000xi32>, %B: memref<4xi32>) -> i32 {
  %T = memref.alloc() : memref<2000000xi32>
  affine.for %i = 0 to 2000000 {
    %x = affine.load %A[%i] : memref<2000000xi32>
    %u = arith.addi %x, %x : i32
    affine.store %u, %T[%i] : memref<2000000xi32>
  }
  %one = arith.constant 1 : i32
  %p = arith.muli %one, %one : i32
  affine.store %p, %T[0] : memref<2000000xi32>
  %k = affine.load %T[0] : memref<2000000xi32>
  %j = arith.index_cast %k : i32 to index
  %r = memref.load %B[%j] : memref<4xi32>
  return %r : i32
}
// -----
// replace: %p = arith.muli => %p, %high = arith.mulsi_extended
