// The callee's result has the same elements, but its caller can tell where they lie.
func.func private @g() -> memref<2xi32, strided<[1], offset: ?>> {
  %T = memref.alloc() : memref<8xi32>
  %one = arith.constant 1 : i32
  linalg.fill ins(%one : i32) outs(%T : memref<8xi32>)
  %k = arith.constant 2 : index
  %V = memref.subview %T[%k] [2] [1] : memref<8xi32> to memref<2xi32, strided<[1], offset: ?>>
  return %V : memref<2xi32, strided<[1], offset: ?>>
}
func.func @f() -> index {
  %V = func.call @g() : () -> memref<2xi32, strided<[1], offset: ?>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %V : memref<2xi32, strided<[1], offset: ?>> -> memref<i32>, index, index, index
  return %offset : index
}
// -----
// replace: 2 : index => 3 : index
// ^ different
