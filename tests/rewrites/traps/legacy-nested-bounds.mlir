// legacy: an affine.max is a symbol only at the top of a function.
func @kernel(%A: memref<8xi32>, %B: memref<8xi32>, %n: index, %m: index) {
  affine.for %o = 0 to 2 {
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<8xi32>
    affine.store %a, %B[%i] : memref<8xi32>
  }
  affine.for %i = 0 to %m {
    %a = affine.load %B[%i] : memref<8xi32>
    %b = addi %a, %a : i32
    affine.store %b, %A[%i] : memref<8xi32>
  }
  }
  return
}
// ===== fix: fuse
// legacy: an affine.max is a symbol only at the top of a function.
func @kernel(%A: memref<8xi32>, %B: memref<8xi32>, %n: index, %m: index) {
  affine.for %o = 0 to 2 {
  affine.for %i = 0 to min affine_map<()[s0, s1] -> (s0, s1)>()[%m, %n] {
    %a_1 = affine.load %A[%i] : memref<8xi32>
    affine.store %a_1, %B[%i] : memref<8xi32>
    %a = affine.load %B[%i] : memref<8xi32>
    %b = addi %a, %a : i32
    affine.store %b, %A[%i] : memref<8xi32>
  }
  affine.for %i = max affine_map<()[s0] -> (0, s0)>()[%m] to %n {
    %a = affine.load %A[%i] : memref<8xi32>
    affine.store %a, %B[%i] : memref<8xi32>
  }
  affine.for %i = max affine_map<()[s0] -> (0, s0)>()[%n] to %m {
    %a = affine.load %B[%i] : memref<8xi32>
    %b = addi %a, %a : i32
    affine.store %b, %A[%i] : memref<8xi32>
  }
  }
  return
}
