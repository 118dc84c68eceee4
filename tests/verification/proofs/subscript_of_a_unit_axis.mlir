// The subscript of an axis of size 1 has to be 0, though the cell does not depend on it.
func.func @f(%A: memref<4xi32>, %K: memref<4xindex>, %B: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %V = memref.expand_shape %A [[0, 1]] output_shape [1, 4] : memref<4xi32> into memref<1x4xi32>
  affine.for %i = 0 to 4 {
    %k = affine.load %K[%i] : memref<4xindex>
    %x = memref.load %V[%c0, %i] : memref<1x4xi32>
    affine.store %x, %B[%i] : memref<4xi32>
  }
  return
}
// -----
// replace: %V[%c0, => %V[%k,
// ^ different
