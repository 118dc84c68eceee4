// A step on the first variable of an affine.parallel runs the others once, not the whole op again.
func.func @kernel(%a: memref<9x4xi32>) {
  affine.for %t = 0 to 3 {
    affine.parallel (%i, %j) = (0, 0) to (3, 4) {
      %v = affine.load %a[%i + %t * 3, %j] : memref<9x4xi32>
      %w = arith.addi %v, %v : i32
      affine.store %w, %a[%i + %t * 3, %j] : memref<9x4xi32>
    }
  }
  return
}
// ===== steps: 3 interchange
// Interchange %t and %i
// A step on the first variable of an affine.parallel runs the others once, not the whole op again.
func.func @kernel(%a: memref<9x4xi32>) {
  affine.parallel (%i) = (0) to (3) {
    affine.for %t = 0 to 3 {
      affine.parallel (%j) = (0) to (4) {
        %v = affine.load %a[%i + %t * 3, %j] : memref<9x4xi32>
        %w = arith.addi %v, %v : i32
        affine.store %w, %a[%i + %t * 3, %j] : memref<9x4xi32>
      }
    }
  }
  return
}
// ===== steps: 3 skew=1
// Skew %i by 1 × %t
// A step on the first variable of an affine.parallel runs the others once, not the whole op again.
func.func @kernel(%a: memref<9x4xi32>) {
  affine.for %t = 0 to 3 {
    affine.parallel (%i_skewed) = (%t) to (%t + 3) {
      affine.parallel (%j) = (0) to (4) {
        %v = affine.load %a[%i_skewed + %t * 2, %j] : memref<9x4xi32>
        %w = arith.addi %v, %v : i32
        affine.store %w, %a[%i_skewed + %t * 2, %j] : memref<9x4xi32>
      }
    }
  }
  return
}
// ===== steps: 4 unroll=2
// Unroll %i by 2
// A step on the first variable of an affine.parallel runs the others once, not the whole op again.
func.func @kernel(%a: memref<9x4xi32>) {
  affine.for %t = 0 to 3 {
    affine.parallel (%j) = (0) to (4) {
      %v = affine.load %a[%t * 3, %j] : memref<9x4xi32>
      %w = arith.addi %v, %v : i32
      affine.store %w, %a[%t * 3, %j] : memref<9x4xi32>
    }
    affine.parallel (%j) = (0) to (4) {
      %v = affine.load %a[%t * 3 + 1, %j] : memref<9x4xi32>
      %w = arith.addi %v, %v : i32
      affine.store %w, %a[%t * 3 + 1, %j] : memref<9x4xi32>
    }
    affine.parallel (%j) = (0) to (4) {
      %v = affine.load %a[%t * 3 + 2, %j] : memref<9x4xi32>
      %w = arith.addi %v, %v : i32
      affine.store %w, %a[%t * 3 + 2, %j] : memref<9x4xi32>
    }
  }
  return
}
// ===== steps: 4 peel
// Peel %i
// A step on the first variable of an affine.parallel runs the others once, not the whole op again.
func.func @kernel(%a: memref<9x4xi32>) {
  affine.for %t = 0 to 3 {
    affine.parallel (%j) = (0) to (4) {
      %v_1 = affine.load %a[%t * 3, %j] : memref<9x4xi32>
      %w_1 = arith.addi %v_1, %v_1 : i32
      affine.store %w_1, %a[%t * 3, %j] : memref<9x4xi32>
    }
    affine.parallel (%i, %j) = (1, 0) to (3, 4) {
      %v = affine.load %a[%i + %t * 3, %j] : memref<9x4xi32>
      %w = arith.addi %v, %v : i32
      affine.store %w, %a[%i + %t * 3, %j] : memref<9x4xi32>
    }
  }
  return
}
// ===== steps: 4 tile=2
// Tile %i by 2
// A step on the first variable of an affine.parallel runs the others once, not the whole op again.
func.func @kernel(%a: memref<9x4xi32>) {
  affine.for %t = 0 to 3 {
    affine.parallel (%i_tile) = (0) to (3) step (2) {
      affine.parallel (%i, %j) = (%i_tile, 0) to (min(3, %i_tile + 2), 4) {
        %v = affine.load %a[%i + %t * 3, %j] : memref<9x4xi32>
        %w = arith.addi %v, %v : i32
        affine.store %w, %a[%i + %t * 3, %j] : memref<9x4xi32>
      }
    }
  }
  return
}
