// A product of bytes with short sums, and B transposed.
func.func @short_byte_product(%A: memref<512x64xi8>, %B: memref<512x64xi8>, %C: memref<512x512xi32>) {
  affine.for %i = 0 to 512 {
    affine.for %j = 0 to 512 {
      affine.for %k = 0 to 64 {
        %a = affine.load %A[%i, %k] : memref<512x64xi8>
        %b = affine.load %B[%j, %k] : memref<512x64xi8>
        %old = affine.load %C[%i, %j] : memref<512x512xi32>
        %x = arith.extsi %a : i8 to i32
        %y = arith.extsi %b : i8 to i32
        %p = arith.muli %x, %y : i32
        %new = arith.addi %old, %p : i32
        affine.store %new, %C[%i, %j] : memref<512x512xi32>
      }
    }
  }
  return
}
