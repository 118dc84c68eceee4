func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.for %k = 0 to 8 {
    affine.for %j = 1 to 8 step 2 {
      affine.store %x, %a[0, %j] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 3 split=%k+1
// Split %j at %k+1
func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.for %k = 0 to 8 {
    affine.for %j = 1 to affine_map<(d0) -> (d0 + 1)>(%k) step 2 {
      affine.store %x, %a[0, %j] : memref<8x8xi32>
    }
    affine.for %j = affine_map<(d0) -> (d0 - (d0 + 1) mod 2 + 2)>(%k) to 8 step 2 {
      affine.store %x, %a[0, %j] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 2 split=%n
// Split %k at %n
func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.for %k = 0 to min affine_map<()[s0] -> (8, s0)>()[%n] {
    affine.for %j = 1 to 8 step 2 {
      affine.store %x, %a[0, %j] : memref<8x8xi32>
    }
  }
  affine.for %k = max affine_map<()[s0] -> (0, s0)>()[%n] to 8 {
    affine.for %j = 1 to 8 step 2 {
      affine.store %x, %a[0, %j] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 3 split=%j
// refused: `%j` is not defined above the loop
// ===== steps: 3 split=%x
// refused: `%x` is neither an outer loop's variable nor an affine symbol
// ===== steps: 3 shift=1
// Shift %j by 1
func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.for %k = 0 to 8 {
    affine.for %j_shifted = 3 to 10 step 2 {
      affine.store %x, %a[0, %j_shifted - 2] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 3 peel=first
// Peel the first iteration of %j
func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.for %k = 0 to 8 {
    affine.store %x, %a[0, 1] : memref<8x8xi32>
    affine.for %j = 3 to 8 step 2 {
      affine.store %x, %a[0, %j] : memref<8x8xi32>
    }
  }
  return
}
// ===== steps: 3 peel=last
// Peel the last iteration of %j
func.func @kernel(%a: memref<8x8xi32>, %x: i32, %n: index) {
  affine.for %k = 0 to 8 {
    affine.for %j = 1 to 6 step 2 {
      affine.store %x, %a[0, %j] : memref<8x8xi32>
    }
    affine.store %x, %a[0, 7] : memref<8x8xi32>
  }
  return
}
