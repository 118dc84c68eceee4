// A view of the buffer goes to a callee that only measures it.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  %any = memref.cast %t : memref<8xi32> to memref<?xi32>
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : memref<8xi32>
    affine.store %v, %t[%i] : memref<8xi32>
  }
  affine.for %j = 0 to 8 {
    %v = affine.load %t[%j] : memref<8xi32>
    func.call @note(%any, %b) : (memref<?xi32>, memref<8xi32>) -> ()
  }
  return
}
func.func private @note(%t: memref<?xi32>, %b: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %t, %c0 : memref<?xi32>
  %k = arith.index_cast %size : index to i32
  affine.store %k, %b[0] : memref<8xi32>
  return
}
// ===== line 9: Fuse with
// quickfix, preferred: Fuse with the loop at line 5, at depth 1, running the first nest serially in %j: a private buffer of 4 B stands in for %t (assumes %a and %b do not alias)
// A view of the buffer goes to a callee that only measures it.
func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  %any = memref.cast %t : memref<8xi32> to memref<?xi32>
  %t_private = memref.alloc() : memref<1xi32>
  affine.for %j = 0 to 8 {
    %v_1 = affine.load %a[%j] : memref<8xi32>
    affine.store %v_1, %t_private[0] : memref<1xi32>
    %v = affine.load %t_private[0] : memref<1xi32>
    func.call @note(%any, %b) : (memref<?xi32>, memref<8xi32>) -> ()
  }
  memref.dealloc %t_private : memref<1xi32>
  return
}
func.func private @note(%t: memref<?xi32>, %b: memref<8xi32>) {
  %c0 = arith.constant 0 : index
  %size = memref.dim %t, %c0 : memref<?xi32>
  %k = arith.index_cast %size : index to i32
  affine.store %k, %b[0] : memref<8xi32>
  return
}
