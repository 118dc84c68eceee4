// Transposes an image of bytes.
func.func @byte_transpose(%I: memref<2000x2000xi8>, %O: memref<2000x2000xi8>) {
  affine.for %r = 0 to 2000 {
    affine.for %c = 0 to 2000 {
      %a = affine.load %I[%c, %r] : memref<2000x2000xi8>
      affine.store %a, %O[%r, %c] : memref<2000x2000xi8>
    }
  }
  return
}
