func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%i] : memref<8xi32>
  }
  affine.for %j = 2 to 6 {
    %v = affine.load %b[%j] : memref<8xi32>
    affine.store %v, %a[%j] : memref<8xi32>
  }
  return
}
// ===== line 7: keeping the producer
// refactor.rewrite: Fuse with the loop at line 2, at depth 1, keeping the producer, making %j serial, 25% extra compute (assumes %a and %b do not alias)
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%i] : memref<8xi32>
  }
  %b_private = memref.alloc() : memref<1xi32>
  affine.for %j = 2 to 6 {
    %x = affine.load %a[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b_private[0] : memref<1xi32>
    %v = affine.load %b_private[0] : memref<1xi32>
    affine.store %v, %a[%j] : memref<8xi32>
  }
  memref.dealloc %b_private : memref<1xi32>
  return
}
// ===== line 7: under a guard
// quickfix, preferred: Fuse with the loop at line 2, at depth 1, under a guard: %b is read right after being written (assumes %a and %b do not alias)
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %j = 0 to 8 {
    %x = affine.load %a[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%j] : memref<8xi32>
    affine.if affine_set<(d0) : (d0 - 2 >= 0, 5 - d0 >= 0)>(%j) {
      %v = affine.load %b[%j] : memref<8xi32>
      affine.store %v, %a[%j] : memref<8xi32>
    }
  }
  return
}
