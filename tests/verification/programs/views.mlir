func.func @strides(%A: memref<?x?xi32, strided<[?, ?], offset: ?>>, %B: memref<2x3xi32>, %n: index) -> index {
  %c2 = arith.constant 2 : index
  %part = memref.subview %A[1, 0] [2, 3] [%c2, 2] : memref<?x?xi32, strided<[?, ?], offset: ?>> to memref<2x3xi32, strided<[?, ?], offset: ?>>
  memref.copy %part, %B : memref<2x3xi32, strided<[?, ?], offset: ?>> to memref<2x3xi32>
  %turned = memref.transpose %A (i, j) -> (j, i) : memref<?x?xi32, strided<[?, ?], offset: ?>> to memref<?x?xi32, strided<[?, ?], offset: ?>>
  %row = memref.subview %turned[%c2, 0] [1, %n] [1, 1] : memref<?x?xi32, strided<[?, ?], offset: ?>> to memref<?xi32, strided<[?], offset: ?>>
  %x = affine.load %B[1, 2] : memref<2x3xi32>
  affine.store %x, %row[4] : memref<?xi32, strided<[?], offset: ?>>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %row : memref<?xi32, strided<[?], offset: ?>> -> memref<i32>, index, index, index
  %again = memref.reinterpret_cast %base to offset: [%offset], sizes: [2], strides: [%stride] : memref<i32> to memref<2xi32, strided<[?], offset: ?>>
  affine.store %x, %again[1] : memref<2xi32, strided<[?], offset: ?>>
  return %size : index
}
func.func @reshapes(%A: memref<?x6xf32>, %n: index) -> (memref<?x2x3xf32>, f32) {
  %wide = memref.expand_shape %A [[0], [1, 2]] output_shape [%n, 2, 3] : memref<?x6xf32> into memref<?x2x3xf32>
  %flat = memref.collapse_shape %wide [[0, 1], [2]] : memref<?x2x3xf32> into memref<?x3xf32>
  %x = affine.load %flat[7, 1] : memref<?x3xf32>
  affine.store %x, %wide[0, 1, 2] : memref<?x2x3xf32>
  %shape = memref.alloca() : memref<2xindex>
  %c6 = arith.constant 6 : index
  affine.store %c6, %shape[0] : memref<2xindex>
  affine.store %n, %shape[1] : memref<2xindex>
  %other = memref.reshape %A(%shape) : (memref<?x6xf32>, memref<2xindex>) -> memref<?x?xf32>
  %y = affine.load %other[4, 3] : memref<?x?xf32>
  return %wide, %y : memref<?x2x3xf32>, f32
}
func.func @bytes(%x: f64, %y: i16, %z: bf16) -> (i32, i8, f32, f64, i16) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %pool = memref.alloc() : memref<16xi8>
  %doubles = memref.view %pool[%c0][] : memref<16xi8> to memref<2xf64>
  %words = memref.view %pool[%c0][] : memref<16xi8> to memref<2x2xi32>
  %halves = memref.view %pool[%c8][] : memref<16xi8> to memref<4xi16>
  %brains = memref.view %pool[%c8][] : memref<16xi8> to memref<4xbf16>
  %floats = memref.view %pool[%c8][] : memref<16xi8> to memref<2xf32>
  affine.store %x, %doubles[0] : memref<2xf64>
  affine.store %y, %halves[0] : memref<4xi16>
  affine.store %z, %brains[1] : memref<4xbf16>
  %high = affine.load %words[0, 1] : memref<2x2xi32>
  %byte = affine.load %pool[6] : memref<16xi8>
  %joined = affine.load %floats[0] : memref<2xf32>
  affine.store %byte, %pool[1] : memref<16xi8>
  %patched = affine.load %doubles[0] : memref<2xf64>
  %bits = affine.load %halves[1] : memref<4xi16>
  memref.dealloc %pool : memref<16xi8>
  return %high, %byte, %joined, %patched, %bits : i32, i8, f32, f64, i16
}
func.func @vectors_in_cells(%x: f32, %out: memref<4xf32>) {
  %cells = memref.alloca() : memref<3xvector<4xf32>>
  %lanes = arith.constant dense<[1.0, 2.5, -3.0, 0.1]> : vector<4xf32>
  %all = vector.broadcast %x : f32 to vector<4xf32>
  %product = arith.mulf %lanes, %all : vector<4xf32>
  affine.store %product, %cells[1] : memref<3xvector<4xf32>>
  affine.store %lanes, %cells[2] : memref<3xvector<4xf32>>
  %again = affine.load %cells[1] : memref<3xvector<4xf32>>
  affine.vector_store %again, %out[0] : memref<4xf32>, vector<4xf32>
  return
}
