// The type of a subview tells which of two axes of size 1 it keeps.
func.func @f(%A: memref<8x8x4xf32>) -> index {
  %c = arith.constant 32 : index
  %V = memref.subview %A[0, 0, 0] [1, 1, 4] [1, 1, 1] : memref<8x8x4xf32> to memref<1x4xf32, strided<[4, 1]>>
  %b, %o, %s:2, %t:2 = memref.extract_strided_metadata %V : memref<1x4xf32, strided<[4, 1]>> -> memref<f32>, index, index, index, index, index
  return %t#0 : index
}
// -----
// replace: return %t#0 => return %c
// ^ different
// -----
// replace: constant 32 => constant 4
// replace: return %t#0 => return %c
// ^ equivalent
