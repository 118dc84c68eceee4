// A maximum of integers may take its terms in any order, so %k can go outside %j.
func.func @kernel(%T: memref<4x256xi32>, %W: memref<256x256xi32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 1 to 256 {
      %left = affine.load %T[%i, %j - 1] : memref<4x256xi32>
      %own = affine.load %T[%i, %j] : memref<4x256xi32>
      %first = arith.maxsi %own, %left : i32
      affine.store %first, %T[%i, %j] : memref<4x256xi32>
      affine.for %k = 0 to affine_map<(d0) -> (d0)>(%j) {
        %a = affine.load %T[%i, %k] : memref<4x256xi32>
        %b = affine.load %W[%k, %j] : memref<256x256xi32>
        %old = affine.load %T[%i, %j] : memref<4x256xi32>
        %via = arith.addi %a, %b : i32
        %new = arith.maxsi %old, %via : i32
        affine.store %new, %T[%i, %j] : memref<4x256xi32>
      }
    }
  }
  return
}
// ===== optimize: all
// @kernel/%i/%j sink=last: makes the nest of %j perfect, for the next step
// @kernel/%i/%j interchange: puts the loops in the order (%k, %j), for the next step
// @kernel/%i/%k/%j peel: splits off the iterations of %j that differ: the innermost loop vectorizes, free of any dependence, and fewer cache lines move (assumes %T and %W do not alias)
// @kernel/%i unroll-jam=4: runs 4 iterations of %i side by side: values stay in registers between their uses, and fewer cache lines move (assumes %T and %W do not alias)
// @kernel forward: removes redundant loads, dead stores and unused buffers
// A maximum of integers may take its terms in any order, so %k can go outside %j.
func.func @kernel(%T: memref<4x256xi32>, %W: memref<256x256xi32>) {
  affine.for %k = 0 to 255 {
    %a = affine.load %T[0, %k] : memref<4x256xi32>
    %b = affine.load %W[%k, %k + 1] : memref<256x256xi32>
    %old = affine.load %T[0, %k + 1] : memref<4x256xi32>
    %via = arith.addi %a, %b : i32
    %new = arith.maxsi %old, %via : i32
    %first = arith.maxsi %new, %a : i32
    affine.store %first, %T[0, %k + 1] : memref<4x256xi32>
    %a_2 = affine.load %T[1, %k] : memref<4x256xi32>
    %old_2 = affine.load %T[1, %k + 1] : memref<4x256xi32>
    %via_2 = arith.addi %a_2, %b : i32
    %new_2 = arith.maxsi %old_2, %via_2 : i32
    %first_1 = arith.maxsi %new_2, %a_2 : i32
    affine.store %first_1, %T[1, %k + 1] : memref<4x256xi32>
    %a_3 = affine.load %T[2, %k] : memref<4x256xi32>
    %old_3 = affine.load %T[2, %k + 1] : memref<4x256xi32>
    %via_3 = arith.addi %a_3, %b : i32
    %new_3 = arith.maxsi %old_3, %via_3 : i32
    %first_2 = arith.maxsi %new_3, %a_3 : i32
    affine.store %first_2, %T[2, %k + 1] : memref<4x256xi32>
    %a_4 = affine.load %T[3, %k] : memref<4x256xi32>
    %old_4 = affine.load %T[3, %k + 1] : memref<4x256xi32>
    %via_4 = arith.addi %a_4, %b : i32
    %new_4 = arith.maxsi %old_4, %via_4 : i32
    %first_3 = arith.maxsi %new_4, %a_4 : i32
    affine.store %first_3, %T[3, %k + 1] : memref<4x256xi32>
    affine.for %j = affine_map<(d0) -> (d0 + 2)>(%k) to 256 {
      %b_1 = affine.load %W[%k, %j] : memref<256x256xi32>
      %old_1 = affine.load %T[0, %j] : memref<4x256xi32>
      %via_1 = arith.addi %a, %b_1 : i32
      %new_1 = arith.maxsi %old_1, %via_1 : i32
      affine.store %new_1, %T[0, %j] : memref<4x256xi32>
      %old_5 = affine.load %T[1, %j] : memref<4x256xi32>
      %via_5 = arith.addi %a_2, %b_1 : i32
      %new_5 = arith.maxsi %old_5, %via_5 : i32
      affine.store %new_5, %T[1, %j] : memref<4x256xi32>
      %old_6 = affine.load %T[2, %j] : memref<4x256xi32>
      %via_6 = arith.addi %a_3, %b_1 : i32
      %new_6 = arith.maxsi %old_6, %via_6 : i32
      affine.store %new_6, %T[2, %j] : memref<4x256xi32>
      %old_7 = affine.load %T[3, %j] : memref<4x256xi32>
      %via_7 = arith.addi %a_4, %b_1 : i32
      %new_7 = arith.maxsi %old_7, %via_7 : i32
      affine.store %new_7, %T[3, %j] : memref<4x256xi32>
    }
  }
  return
}
