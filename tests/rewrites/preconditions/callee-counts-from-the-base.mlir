// The callee counts from the start of the allocation, where only the temporary has its elements.
!row = memref<4xi32, strided<[1], offset: ?>>
func.func private @first(%a: !row) -> i32 {
  %whole = memref.reinterpret_cast %a to offset: [0], sizes: [4], strides: [1] : !row to memref<4xi32>
  %v = affine.load %whole[0] : memref<4xi32>
  return %v : i32
}
func.func @f(%A: memref<8xi32>, %k: index) -> i32 {
  %c0 = arith.constant 0 : index
  %part = memref.subview %A[%k] [4] [1] : memref<8xi32> to !row
  %t = memref.alloc()[%c0] : !row
  memref.copy %part, %t : !row to !row
  %r = func.call @first(%t) : (!row) -> i32
  return %r : i32
}
// ===== fix: forward
// unchanged
