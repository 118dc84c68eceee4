// A quantized convolution of each channel by itself.
func.func @depthwise_bytes(%I: memref<114x114x64xi8>, %W: memref<3x3x64xi8>, %O: memref<112x112x64xi32>) {
  affine.for %r = 0 to 112 {
    affine.for %s = 0 to 112 {
      affine.for %c = 0 to 64 {
        affine.for %u = 0 to 3 {
          affine.for %v = 0 to 3 {
            %a = affine.load %I[%r + %u, %s + %v, %c] : memref<114x114x64xi8>
            %b = affine.load %W[%u, %v, %c] : memref<3x3x64xi8>
            %old = affine.load %O[%r, %s, %c] : memref<112x112x64xi32>
            %x = arith.extsi %a : i8 to i32
            %y = arith.extsi %b : i8 to i32
            %p = arith.muli %x, %y : i32
            %new = arith.addi %old, %p : i32
            affine.store %new, %O[%r, %s, %c] : memref<112x112x64xi32>
          }
        }
      }
    }
  }
  return
}
