// A product of words, with B transposed.
func.func @word_product(%A: memref<128x512xi16>, %B: memref<256x512xi16>, %C: memref<128x256xi32>) {
  affine.for %i = 0 to 128 {
    affine.for %j = 0 to 256 {
      affine.for %k = 0 to 512 {
        %a = affine.load %A[%i, %k] : memref<128x512xi16>
        %b = affine.load %B[%j, %k] : memref<256x512xi16>
        %old = affine.load %C[%i, %j] : memref<128x256xi32>
        %x = arith.extsi %a : i16 to i32
        %y = arith.extsi %b : i16 to i32
        %p = arith.muli %x, %y : i32
        %new = arith.addi %old, %p : i32
        affine.store %new, %C[%i, %j] : memref<128x256xi32>
      }
    }
  }
  return
}
