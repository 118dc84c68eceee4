// The view and the division move with the load, under its guard.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>, %n: index) {
  affine.for %i = 0 to %n {
    %c = arith.constant 5 : index
    %d = arith.divsi %c, %n : index
    %v = memref.subview %A[%d] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1], offset: ?>>
    %a = affine.load %v[1] : memref<2xi32, strided<[1], offset: ?>>
    affine.store %a, %B[%i] : memref<8xi32>
  }
  return
}
// ===== line 7: Hoist
// refactor.rewrite: Hoist the load of %v[1] out of the %i loop, under a check that it runs (assumes %A and %B do not alias)
// The view and the division move with the load, under its guard.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>, %n: index) {
  affine.if affine_set<()[s0] : (s0 - 1 >= 0)>()[%n] {
    %c = arith.constant 5 : index
    %d = arith.divsi %c, %n : index
    %v = memref.subview %A[%d] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1], offset: ?>>
    %a = affine.load %v[1] : memref<2xi32, strided<[1], offset: ?>>
    affine.for %i = 0 to %n {
      affine.store %a, %B[%i] : memref<8xi32>
    }
  }
  return
}
