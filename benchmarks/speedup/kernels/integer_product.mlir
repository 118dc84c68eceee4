// A product of integers, with B transposed.
func.func @integer_product(%A: memref<128x512xi32>, %B: memref<256x512xi32>, %C: memref<128x256xi32>) {
  affine.for %i = 0 to 128 {
    affine.for %j = 0 to 256 {
      affine.for %k = 0 to 512 {
        %x = affine.load %A[%i, %k] : memref<128x512xi32>
        %y = affine.load %B[%j, %k] : memref<256x512xi32>
        %old = affine.load %C[%i, %j] : memref<128x256xi32>
        %p = arith.muli %x, %y : i32
        %new = arith.addi %old, %p : i32
        affine.store %new, %C[%i, %j] : memref<128x256xi32>
      }
    }
  }
  return
}
