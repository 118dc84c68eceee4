// The buffer is overwritten before it is read, and nothing reads it afterwards.
func.func @kernel(%a: memref<8x8xi32>, %o: memref<8xi32>) {
  %t = memref.alloca() : memref<i32>
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i, 0] : memref<8x8xi32>
    affine.store %v, %t[] : memref<i32>
    affine.for %j = 0 to 4 {
      %x = affine.load %t[] : memref<i32>
      %y = arith.muli %x, %v : i32
      affine.store %y, %t[] : memref<i32>
    }
    %r = affine.load %t[] : memref<i32>
    affine.store %r, %o[%i] : memref<8xi32>
  }
  return
}
// ===== line 4: Privatize
// refactor.rewrite: Privatize %t and convert to affine.parallel (assumes %o and %a do not alias)
// The buffer is overwritten before it is read, and nothing reads it afterwards.
func.func @kernel(%a: memref<8x8xi32>, %o: memref<8xi32>) {
  affine.parallel (%i) = (0) to (8) {
    %t_private = memref.alloc() : memref<i32>
    %v = affine.load %a[%i, 0] : memref<8x8xi32>
    affine.store %v, %t_private[] : memref<i32>
    affine.for %j = 0 to 4 {
      %x = affine.load %t_private[] : memref<i32>
      %y = arith.muli %x, %v : i32
      affine.store %y, %t_private[] : memref<i32>
    }
    %r = affine.load %t_private[] : memref<i32>
    affine.store %r, %o[%i] : memref<8xi32>
    memref.dealloc %t_private : memref<i32>
  }
  return
}
