// A callee may reach past a view, and still stay inside the buffer of its caller.
func.func private @g(%A: memref<?xi32>, %k: index) -> i32 {
  %c0 = arith.constant 0 : index
  %V = memref.reinterpret_cast %A to offset: [0], sizes: [8], strides: [1] : memref<?xi32> to memref<8xi32>
  %x = memref.load %V[%k] : memref<8xi32>
  %n = memref.dim %A, %c0 : memref<?xi32>
  %c = arith.cmpi slt, %k, %n : index
  %z = arith.constant 7777 : i32
  %y = arith.select %c, %x, %z : i32
  return %x : i32
}
func.func @f(%A: memref<8xi32>) -> i32 {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %V = memref.reinterpret_cast %A to offset: [0], sizes: [%c2], strides: [1] : memref<8xi32> to memref<?xi32>
  %r = func.call @g(%V, %c5) : (memref<?xi32>, index) -> i32
  return %r : i32
}
// -----
// replace: return %x => return %y
// ^ different
