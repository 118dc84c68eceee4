// A type without a layout does not keep a `reinterpret_cast` from making rows overlap.
func.func private @g(%A: memref<?x?xi32>) -> i32 {
  %new = arith.constant 7777 : i32
  %early = affine.load %A[1, 0] : memref<?x?xi32>
  affine.store %new, %A[0, 0] : memref<?x?xi32>
  %late = affine.load %A[1, 0] : memref<?x?xi32>
  return %late : i32
}
func.func @f(%A: memref<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %V = memref.reinterpret_cast %A to offset: [0], sizes: [%c2, %c2], strides: [%c0, 1] : memref<4xi32> to memref<?x?xi32>
  %r = func.call @g(%V) : (memref<?x?xi32>) -> i32
  return %r : i32
}
// -----
// replace: return %late => return %early
// ^ unproven
