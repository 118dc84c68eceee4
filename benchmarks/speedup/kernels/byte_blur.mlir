// Smooths an image of bytes, down its columns.
func.func @byte_blur(%I: memref<2050x2048xi8>, %O: memref<2048x2048xi8>) {
  %one = arith.constant 1 : i8
  affine.for %c = 0 to 2048 {
    affine.for %r = 0 to 2048 {
      %a = affine.load %I[%r, %c] : memref<2050x2048xi8>
      %b = affine.load %I[%r + 2, %c] : memref<2050x2048xi8>
      %s = arith.addi %a, %b : i8
      %h = arith.shrui %s, %one : i8
      affine.store %h, %O[%r, %c] : memref<2048x2048xi8>
    }
  }
  return
}
