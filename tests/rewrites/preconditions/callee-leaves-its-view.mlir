// Disjoint views overlap for a function that reaches their whole buffer, also through a callee.
!half = memref<4xi32, strided<[1], offset: ?>>
func.func private @poke(%a: !half, %x: i32) {
  %whole = memref.reinterpret_cast %a to offset: [0], sizes: [8], strides: [1] : !half to memref<8xi32>
  affine.store %x, %whole[4] : memref<8xi32>
  return
}
func.func private @by_cast(%a: !half, %b: !half, %x: i32, %y: i32) -> i32 {
  affine.store %x, %b[0] : !half
  func.call @poke(%a, %y) : (!half, i32) -> ()
  %v = affine.load %b[0] : !half
  return %v : i32
}
func.func private @by_metadata(%a: !half, %b: !half, %x: i32, %y: i32) -> i32 {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %b : !half -> memref<i32>, index, index, index
  affine.store %x, %a[0] : !half
  affine.store %y, %base[] : memref<i32>
  %v = affine.load %a[0] : !half
  return %v : i32
}
func.func private @within(%a: !half, %b: !half, %x: i32, %y: i32) -> i32 {
  affine.store %x, %b[0] : !half
  affine.store %y, %a[0] : !half
  %v = affine.load %b[0] : !half
  return %v : i32
}
func.func @f(%A: memref<8xi32>, %x: i32, %y: i32) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %low = memref.subview %A[%c0] [4] [1] : memref<8xi32> to !half
  %high = memref.subview %A[%c4] [4] [1] : memref<8xi32> to !half
  %0 = func.call @by_cast(%low, %high, %x, %y) : (!half, !half, i32, i32) -> i32
  %1 = func.call @by_metadata(%low, %high, %x, %y) : (!half, !half, i32, i32) -> i32
  %2 = func.call @within(%low, %high, %x, %y) : (!half, !half, i32, i32) -> i32
  return %0, %1, %2 : i32, i32, i32
}
// ===== fix: forward
// Disjoint views overlap for a function that reaches their whole buffer, also through a callee.
!half = memref<4xi32, strided<[1], offset: ?>>
func.func private @poke(%a: !half, %x: i32) {
  %whole = memref.reinterpret_cast %a to offset: [0], sizes: [8], strides: [1] : !half to memref<8xi32>
  affine.store %x, %whole[4] : memref<8xi32>
  return
}
func.func private @by_cast(%a: !half, %b: !half, %x: i32, %y: i32) -> i32 {
  affine.store %x, %b[0] : !half
  func.call @poke(%a, %y) : (!half, i32) -> ()
  %v = affine.load %b[0] : !half
  return %v : i32
}
func.func private @by_metadata(%a: !half, %b: !half, %x: i32, %y: i32) -> i32 {
  %base, %offset, %size, %stride = memref.extract_strided_metadata %b : !half -> memref<i32>, index, index, index
  affine.store %x, %a[0] : !half
  affine.store %y, %base[] : memref<i32>
  %v = affine.load %a[0] : !half
  return %v : i32
}
func.func private @within(%a: !half, %b: !half, %x: i32, %y: i32) -> i32 {
  affine.store %x, %b[0] : !half
  affine.store %y, %a[0] : !half
  return %x : i32
}
func.func @f(%A: memref<8xi32>, %x: i32, %y: i32) -> (i32, i32, i32) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %low = memref.subview %A[%c0] [4] [1] : memref<8xi32> to !half
  %high = memref.subview %A[%c4] [4] [1] : memref<8xi32> to !half
  %0 = func.call @by_cast(%low, %high, %x, %y) : (!half, !half, i32, i32) -> i32
  %1 = func.call @by_metadata(%low, %high, %x, %y) : (!half, !half, i32, i32) -> i32
  %2 = func.call @within(%low, %high, %x, %y) : (!half, !half, i32, i32) -> i32
  return %0, %1, %2 : i32, i32, i32
}
