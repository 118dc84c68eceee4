// A nest that initializes a row and then sums into it.
func.func @kernel(%a: memref<8x8xi32>, %y: memref<8xi32>, %zero: i32) {
  affine.for %i = 0 to 8 {
    affine.store %zero, %y[%i] : memref<8xi32>
    affine.for %j = 0 to 8 {
      %v = affine.load %a[%j, %i] : memref<8x8xi32>
      %old = affine.load %y[%i] : memref<8xi32>
      %new = arith.addi %old, %v : i32
      affine.store %new, %y[%i] : memref<8xi32>
    }
  }
  return
}
// ===== steps: 3 interchange
// refused: the nest is not perfect: the %i loop has more than one loop or statement in it; distribute %i first (distribute at line 3); the nest is then @kernel/%i:2
// ===== line 3: Distribute %i, then interchange
// refactor.rewrite: Distribute %i, then interchange %i and %j (assumes %y and %a do not alias)
// A nest that initializes a row and then sums into it.
func.func @kernel(%a: memref<8x8xi32>, %y: memref<8xi32>, %zero: i32) {
  affine.for %i = 0 to 8 {
    affine.store %zero, %y[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
    affine.for %i = 0 to 8 {
      %v = affine.load %a[%j, %i] : memref<8x8xi32>
      %old = affine.load %y[%i] : memref<8xi32>
      %new = arith.addi %old, %v : i32
      affine.store %new, %y[%i] : memref<8xi32>
    }
  }
  return
}
// ===== steps: 3 tile=4,3
// Tile %i and %j by 4 × 3 (assumes %y and %a do not alias)
// A nest that initializes a row and then sums into it.
func.func @kernel(%a: memref<8x8xi32>, %y: memref<8xi32>, %zero: i32) {
  affine.for %i_tile = 0 to 8 step 4 {
    affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to affine_map<(d0) -> (d0 + 4)>(%i_tile) {
      affine.store %zero, %y[%i] : memref<8xi32>
    }
    affine.for %j_tile = 0 to 8 step 3 {
      affine.for %i = affine_map<(d0) -> (d0)>(%i_tile) to affine_map<(d0) -> (d0 + 4)>(%i_tile) {
        affine.for %j = affine_map<(d0) -> (d0)>(%j_tile) to min affine_map<(d0) -> (8, d0 + 3)>(%j_tile) {
          %v = affine.load %a[%j, %i] : memref<8x8xi32>
          %old = affine.load %y[%i] : memref<8xi32>
          %new = arith.addi %old, %v : i32
          affine.store %new, %y[%i] : memref<8xi32>
        }
      }
    }
  }
  return
}
// ===== steps: 3 unroll-jam=3
// Unroll and jam %i by 3 (assumes %y and %a do not alias)
// A nest that initializes a row and then sums into it.
func.func @kernel(%a: memref<8x8xi32>, %y: memref<8xi32>, %zero: i32) {
  affine.for %i = 0 to 6 step 3 {
    affine.store %zero, %y[%i] : memref<8xi32>
    affine.store %zero, %y[%i + 1] : memref<8xi32>
    affine.store %zero, %y[%i + 2] : memref<8xi32>
    affine.for %j = 0 to 8 {
      %v = affine.load %a[%j, %i] : memref<8x8xi32>
      %old = affine.load %y[%i] : memref<8xi32>
      %new = arith.addi %old, %v : i32
      affine.store %new, %y[%i] : memref<8xi32>
      %v_1 = affine.load %a[%j, %i + 1] : memref<8x8xi32>
      %old_1 = affine.load %y[%i + 1] : memref<8xi32>
      %new_1 = arith.addi %old_1, %v_1 : i32
      affine.store %new_1, %y[%i + 1] : memref<8xi32>
      %v_2 = affine.load %a[%j, %i + 2] : memref<8x8xi32>
      %old_2 = affine.load %y[%i + 2] : memref<8xi32>
      %new_2 = arith.addi %old_2, %v_2 : i32
      affine.store %new_2, %y[%i + 2] : memref<8xi32>
    }
  }
  affine.for %i = 6 to 8 {
    affine.store %zero, %y[%i] : memref<8xi32>
    affine.for %j = 0 to 8 {
      %v = affine.load %a[%j, %i] : memref<8x8xi32>
      %old = affine.load %y[%i] : memref<8xi32>
      %new = arith.addi %old, %v : i32
      affine.store %new, %y[%i] : memref<8xi32>
    }
  }
  return
}
