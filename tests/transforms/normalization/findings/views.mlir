// Layouts that only describe a view get no diagnostic.
func.func private @row(%m: memref<4xf32, strided<[1], offset: 8>>) {
  "other.op"(%m) : (memref<4xf32, strided<[1], offset: 8>>) -> ()
  return
}
func.func @f(%m: memref<16xf32>, %any: memref<4xf32, strided<[?], offset: ?>>, %n: index) {
  %row = memref.subview %m[8] [4] [1] : memref<16xf32> to memref<4xf32, strided<[1], offset: 8>>
  call @row(%row) : (memref<4xf32, strided<[1], offset: 8>>) -> ()
  %odd = memref.reinterpret_cast %m to offset: [1], sizes: [4], strides: [2] : memref<16xf32> to memref<4xf32, strided<[2], offset: 1>>
  memref.copy %odd, %any : memref<4xf32, strided<[2], offset: 1>> to memref<4xf32, strided<[?], offset: ?>>
  %some = memref.reinterpret_cast %m to offset: [1], sizes: [%n], strides: [2] : memref<16xf32> to memref<?xf32, strided<[2], offset: 1>>
  return
}
