// The callee does not touch %T, but needs its type.
func.func private @p_note(%T: memref<?xf32>, %o: memref<1xindex>) {
  %c0 = arith.constant 0 : index
  %d = memref.dim %T, %c0 : memref<?xf32>
  affine.store %d, %o[0] : memref<1xindex>
  return
}
func.func @f(%A: memref<16xf32>, %B: memref<16xf32>, %o: memref<1xindex>, %n: index) {
  %T = memref.alloc(%n) : memref<?xf32>
  affine.for %i = 0 to %n {
    %a = affine.load %A[%i] : memref<16xf32>
    affine.store %a, %T[%i] : memref<?xf32>
  }
  affine.for %i = 0 to %n {
    %a = affine.load %T[%i] : memref<?xf32>
    func.call @p_note(%T, %o) : (memref<?xf32>, memref<1xindex>) -> ()
    affine.store %a, %B[%i] : memref<16xf32>
  }
  return
}
// ===== line 14: Fuse with
// quickfix, preferred: Fuse with the loop at line 10, at depth 1, running the first nest serially in %i: a private buffer of 4 B stands in for %T (assumes distinct arguments)
// The callee does not touch %T, but needs its type.
func.func private @p_note(%T: memref<?xf32>, %o: memref<1xindex>) {
  %c0 = arith.constant 0 : index
  %d = memref.dim %T, %c0 : memref<?xf32>
  affine.store %d, %o[0] : memref<1xindex>
  return
}
func.func @f(%A: memref<16xf32>, %B: memref<16xf32>, %o: memref<1xindex>, %n: index) {
  %T = memref.alloc(%n) : memref<?xf32>
  %T_private = memref.alloc() : memref<1xf32>
  affine.for %i = 0 to %n {
    %a_1 = affine.load %A[%i] : memref<16xf32>
    affine.store %a_1, %T_private[0] : memref<1xf32>
    %a = affine.load %T_private[0] : memref<1xf32>
    func.call @p_note(%T, %o) : (memref<?xf32>, memref<1xindex>) -> ()
    affine.store %a, %B[%i] : memref<16xf32>
  }
  memref.dealloc %T_private : memref<1xf32>
  return
}
