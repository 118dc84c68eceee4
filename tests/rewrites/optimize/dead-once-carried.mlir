// With the cell in a register, forwarding finds that nothing needs the last nest.
func.func @kernel(%y: memref<12xi32>, %x: i32) {
  %cells = memref.alloc() : memref<12xi32>
  affine.for %i = 0 to 12 {
    affine.store %x, %cells[%i] : memref<12xi32>
  }
  affine.for %i = 0 to 12 {
    affine.for %j = 0 to 6 {
      %old = affine.load %cells[%i] : memref<12xi32>
      %u = affine.load %y[%j] : memref<12xi32>
      %new = arith.subi %old, %u : i32
      affine.store %new, %cells[%i] : memref<12xi32>
    }
  }
  memref.dealloc %cells : memref<12xi32>
  return
}
// ===== optimize: all
// @kernel/%i:2 fuse=%i: at depth 1, making %i serial: %cells shrinks from 48 B to 4 B
// With the cell in a register, forwarding finds that nothing needs the last nest.
func.func @kernel(%y: memref<12xi32>, %x: i32) {
  %cells = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 12 {
    affine.store %x, %cells[0] : memref<1xi32>
    affine.for %j = 0 to 6 {
      %old = affine.load %cells[0] : memref<1xi32>
      %u = affine.load %y[%j] : memref<12xi32>
      %new = arith.subi %old, %u : i32
      affine.store %new, %cells[0] : memref<1xi32>
    }
  }
  memref.dealloc %cells : memref<1xi32>
  return
}
