func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %t[%i] : memref<8xi32>
  }
  affine.for %j = 1 to 7 {
    %l = affine.load %t[%j - 1] : memref<8xi32>
    %r = affine.load %t[%j + 1] : memref<8xi32>
    %s = arith.subi %l, %r : i32
    affine.store %s, %b[%j] : memref<8xi32>
  }
  memref.dealloc %t : memref<8xi32>
  return
}
// ===== line 8: shifted
// quickfix, preferred: Fuse with the loop at line 3, at depth 1, shifted by 1, making %j serial: %t is read right after being written (assumes %a and %b do not alias)
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  affine.for %j = -1 to 7 {
    %x = affine.load %a[%j + 1] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %t[%j + 1] : memref<8xi32>
    affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%j) {
      %l = affine.load %t[%j - 1] : memref<8xi32>
      %r = affine.load %t[%j + 1] : memref<8xi32>
      %s = arith.subi %l, %r : i32
      affine.store %s, %b[%j] : memref<8xi32>
    }
  }
  memref.dealloc %t : memref<8xi32>
  return
}
// ===== line 8: recomputing
// refactor.rewrite: Fuse with the loop at line 3 (62% extra compute), at depth 1, recomputing, making %j serial: %t shrinks from 32 B to 12 B (assumes %a and %b do not alias)
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<3xi32>
  affine.for %j = 1 to 7 {
    affine.for %i = affine_map<(d0) -> (d0 - 1)>(%j) to affine_map<(d0) -> (d0 + 2)>(%j) {
      %x = affine.load %a[%i] : memref<8xi32>
      %y = arith.muli %x, %x : i32
      affine.store %y, %t[%i - %j + 1] : memref<3xi32>
    }
    %l = affine.load %t[0] : memref<3xi32>
    %r = affine.load %t[2] : memref<3xi32>
    %s = arith.subi %l, %r : i32
    affine.store %s, %b[%j] : memref<8xi32>
  }
  memref.dealloc %t : memref<3xi32>
  return
}
