// Each buffer goes with its views, once the loads have their values.
func.func @kernel(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
  %t = memref.alloc() : memref<12xi32>
  %e = memref.expand_shape %t [[0, 1]] output_shape [3, 4] : memref<12xi32> into memref<3x4xi32>
  %p = memref.transpose %e (i, j) -> (j, i) : memref<3x4xi32> to memref<4x3xi32, strided<[1, 4]>>
  %r = memref.reinterpret_cast %t to offset: [1], sizes: [5], strides: [2] : memref<12xi32> to memref<5xi32, strided<[2], offset: 1>>
  affine.store %x, %t[7] : memref<12xi32>
  affine.store %y, %e[2, 1] : memref<3x4xi32>
  %a = affine.load %p[3, 1] : memref<4x3xi32, strided<[1, 4]>>
  %b = affine.load %r[4] : memref<5xi32, strided<[2], offset: 1>>
  memref.dealloc %t : memref<12xi32>
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %pool = memref.alloc() : memref<32xi8>
  %low = memref.view %pool[%c0][] : memref<32xi8> to memref<4xi32>
  %high = memref.view %pool[%c8][] : memref<32xi8> to memref<4xi32>
  affine.store %x, %low[2] : memref<4xi32>
  affine.store %y, %high[1] : memref<4xi32>
  %c = affine.load %high[0] : memref<4xi32>
  %d = affine.load %low[3] : memref<4xi32>
  memref.dealloc %pool : memref<32xi8>
  return %a, %b, %c, %d : i32, i32, i32, i32
}
// ===== fix: forward
// Each buffer goes with its views, once the loads have their values.
func.func @kernel(%x: i32, %y: i32) -> (i32, i32, i32, i32) {
  return %x, %y, %x, %y : i32, i32, i32, i32
}
