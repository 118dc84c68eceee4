// The branch and the private buffer keep their annotations through a fusion.
func.func @kernel(%A: memref<8x8xi32>, %B: memref<8x8xi32>) {
  %t = memref.alloc() {my.tag} : memref<8x8xi32> loc("k.c":1:1)
  affine.for %i = 0 to 8 {
    affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) {
      affine.for %j = 0 to 8 {
        %v = affine.load %A[%i, %j] : memref<8x8xi32>
        affine.store %v, %t[%i, %j] : memref<8x8xi32>
      }
    } {my.likely}
  }
  affine.for %i = 2 to 8 {
    affine.for %j = 0 to 8 {
      %v = affine.load %t[%i, %j] : memref<8x8xi32>
      affine.store %v, %B[%i, %j] : memref<8x8xi32>
    }
  }
  memref.dealloc %t {my.last} : memref<8x8xi32> loc("k.c":9:1)
  return
}
// ===== steps: 12 fuse=4
// Fuse the loops at line 4 and line 12, at depth 1, making %i serial: %t shrinks from 256 B to 32 B (assumes %A and %B do not alias)
// The branch and the private buffer keep their annotations through a fusion.
func.func @kernel(%A: memref<8x8xi32>, %B: memref<8x8xi32>) {
  %t = memref.alloc() {my.tag} : memref<1x8xi32> loc("k.c":1:1)
  affine.for %i = 2 to 8 {
    affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) {
      affine.for %j = 0 to 8 {
        %v = affine.load %A[%i, %j] : memref<8x8xi32>
        affine.store %v, %t[0, %j] : memref<1x8xi32>
      }
    } {my.likely}
    affine.for %j = 0 to 8 {
      %v = affine.load %t[0, %j] : memref<1x8xi32>
      affine.store %v, %B[%i, %j] : memref<8x8xi32>
    }
  }
  memref.dealloc %t {my.last} : memref<1x8xi32> loc("k.c":9:1)
  return
}
