// An apply that becomes the identity inside a loop that moves whole.
func.func @kernel(%a: memref<8x8xi32>, %b: memref<8x8xi32>) {
  %t = memref.alloc() : memref<9x8xi32>
  affine.for %i = 0 to 8 {
    %first = affine.load %a[%i, 0] : memref<8x8xi32>
    affine.for %j = 0 to 8 {
      %row = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
      %v = affine.load %a[%i, %j] : memref<8x8xi32>
      %s = arith.addi %v, %first : i32
      memref.store %s, %t[%row, %j] : memref<9x8xi32>
    }
  }
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      %v = affine.load %t[%i, %j] : memref<9x8xi32>
      affine.store %v, %b[%i - 1, %j] : memref<8x8xi32>
    }
  }
  return
}
// ===== line 13: at depth 1
// quickfix, preferred: Fuse with the loop at line 4, at depth 1: %t is read right after being written (assumes %a and %b do not alias)
// An apply that becomes the identity inside a loop that moves whole.
func.func @kernel(%a: memref<8x8xi32>, %b: memref<8x8xi32>) {
  %t = memref.alloc() : memref<9x8xi32>
  affine.for %i = 1 to 9 {
    %first = affine.load %a[%i - 1, 0] : memref<8x8xi32>
    affine.for %j = 0 to 8 {
      %v = affine.load %a[%i - 1, %j] : memref<8x8xi32>
      %s = arith.addi %v, %first : i32
      memref.store %s, %t[%i, %j] : memref<9x8xi32>
    }
    affine.for %j = 0 to 8 {
      %v = affine.load %t[%i, %j] : memref<9x8xi32>
      affine.store %v, %b[%i - 1, %j] : memref<8x8xi32>
    }
  }
  return
}
