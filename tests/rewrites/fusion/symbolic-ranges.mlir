func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %n: index, %m: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%i] : memref<8xi32>
  }
  affine.for %j = 0 to %m {
    %x = affine.load %b[%j] : memref<8xi32>
    %y = arith.addi %x, %x : i32
    affine.store %y, %b[%j] : memref<8xi32>
  }
  return
}
// ===== lines 2-7: Fuse the loops
// refactor.rewrite: Fuse the loops at line 2 and line 7 (no reuse), at depth 1, under a guard: one loop instead of two (assumes %a and %b do not alias)
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %n: index, %m: index) {
  %j_upper = affine.max affine_map<()[s0, s1] -> (s0, s1)>()[%m, %n]
  affine.for %j = 0 to %j_upper {
    affine.if affine_set<(d0)[s0] : (s0 - d0 - 1 >= 0)>(%j)[%n] {
      %x = affine.load %a[%j] : memref<8xi32>
      %y = arith.muli %x, %x : i32
      affine.store %y, %a[%j] : memref<8xi32>
    }
    affine.if affine_set<(d0)[s0] : (s0 - d0 - 1 >= 0)>(%j)[%m] {
      %x = affine.load %b[%j] : memref<8xi32>
      %y = arith.addi %x, %x : i32
      affine.store %y, %b[%j] : memref<8xi32>
    }
  }
  return
}
// ===== fix: fuse
// unchanged
