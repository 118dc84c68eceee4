// affine.min takes any index as a symbol, and may multiply by it.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>, %z: i32) {
  affine.for %i = 1 to 8 {
    %k = affine.apply affine_map<(d0) -> (d0 - 1)>(%i)
    %m = "affine.min"(%k) <{map = affine_map<()[s0] -> (s0, 3)>}> : (index) -> index
    %p = affine.min affine_map<()[s0] -> (s0, 3)>()[%i]
    %q = affine.min affine_map<(d0)[s0] -> (d0 * s0, 30)>(%k)[%i]
    %s = arith.addi %m, %p : index
    %u = arith.addi %s, %q : index
    %c = arith.index_cast %u : index to i32
    affine.store %c, %B[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 7 {
    %a = affine.load %B[%j + 1] : memref<8xi32>
    affine.store %a, %A[%j] : memref<8xi32>
  }
  return
}
// ===== fix: fuse
// affine.min takes any index as a symbol, and may multiply by it.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>, %z: i32) {
  affine.for %j = 0 to 7 {
    %i = affine.apply affine_map<(d0) -> (d0 + 1)>(%j)
    %m = "affine.min"(%j) <{map = affine_map<()[s0] -> (s0, 3)>}> : (index) -> index
    %p = affine.min affine_map<(d0) -> (d0 + 1, 3)>(%j)
    %q = affine.min affine_map<(d0)[s0] -> (d0 * s0, 30)>(%j)[%i]
    %s = arith.addi %m, %p : index
    %u = arith.addi %s, %q : index
    %c = arith.index_cast %u : index to i32
    affine.store %c, %B[%j + 1] : memref<8xi32>
    %a = affine.load %B[%j + 1] : memref<8xi32>
    affine.store %a, %A[%j] : memref<8xi32>
  }
  return
}
