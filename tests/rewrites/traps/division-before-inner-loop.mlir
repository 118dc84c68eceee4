// With %n = 0 the division never ran, so it has to stay under the guard.
func.func @kernel(%A: memref<8x8xi32>, %B: memref<8x8xi32>, %n: index) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %a = affine.load %A[%i, %j] : memref<8x8xi32>
      affine.store %a, %B[%i, %j] : memref<8x8xi32>
    }
  }
  affine.for %i = 0 to %n {
    %d = affine.apply affine_map<()[s0] -> (64 floordiv s0)>()[%n]
    affine.for %j = 0 to 8 {
      %a = affine.load %B[%i, %j] : memref<8x8xi32>
      %c = arith.index_cast %d : index to i32
      %b = arith.addi %a, %c : i32
      affine.store %b, %A[%i, %j] : memref<8x8xi32>
    }
  }
  return
}
// ===== fix: fuse
// With %n = 0 the division never ran, so it has to stay under the guard.
func.func @kernel(%A: memref<8x8xi32>, %B: memref<8x8xi32>, %n: index) {
  %i_upper = affine.max affine_map<()[s0] -> (8, s0)>()[%n]
  affine.for %i = 0 to %i_upper {
    affine.if affine_set<(d0) : (7 - d0 >= 0)>(%i) {
      affine.for %j = 0 to 8 {
        %a = affine.load %A[%i, %j] : memref<8x8xi32>
        affine.store %a, %B[%i, %j] : memref<8x8xi32>
      }
    }
    affine.if affine_set<(d0)[s0] : (s0 - d0 - 1 >= 0)>(%i)[%n] {
      %d = affine.apply affine_map<()[s0] -> (64 floordiv s0)>()[%n]
      affine.for %j = 0 to 8 {
        %a = affine.load %B[%i, %j] : memref<8x8xi32>
        %c = arith.index_cast %d : index to i32
        %b = arith.addi %a, %c : i32
        affine.store %b, %A[%i, %j] : memref<8x8xi32>
      }
    }
  }
  return
}
