// The buffer cannot shrink while memref.dim asks for its size.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc(%n) : memref<?xi32>
  affine.for %i = 0 to %n {
    %v = affine.load %a[%i] : memref<8xi32>
    affine.store %v, %t[%i] : memref<?xi32>
  }
  affine.for %j = 0 to %n {
    %v = affine.load %t[%j] : memref<?xi32>
    %size = memref.dim %t, %c0 : memref<?xi32>
    %k = arith.index_cast %size : index to i32
    %s = arith.addi %v, %k : i32
    affine.store %s, %b[%j] : memref<8xi32>
  }
  return
}
// ===== line 9: Fuse with
// quickfix, preferred: Fuse with the loop at line 5, at depth 1, making %j serial: a private buffer of 4 B stands in for %t (assumes %a and %b do not alias)
// The buffer cannot shrink while memref.dim asks for its size.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>, %n: index) {
  %c0 = arith.constant 0 : index
  %t = memref.alloc(%n) : memref<?xi32>
  %t_private = memref.alloc() : memref<1xi32>
  affine.for %j = 0 to %n {
    %v_1 = affine.load %a[%j] : memref<8xi32>
    affine.store %v_1, %t_private[0] : memref<1xi32>
    %v = affine.load %t_private[0] : memref<1xi32>
    %size = memref.dim %t, %c0 : memref<?xi32>
    %k = arith.index_cast %size : index to i32
    %s = arith.addi %v, %k : i32
    affine.store %s, %b[%j] : memref<8xi32>
  }
  memref.dealloc %t_private : memref<1xi32>
  return
}
