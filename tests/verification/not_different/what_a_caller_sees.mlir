// The callee is given equal memrefs, of which one is part of a larger buffer.
func.func private @fill(memref<8xf32>)
func.func @f(%x: f32) -> f32 {
  %big = memref.alloc() : memref<16xf32>
  %t = memref.reinterpret_cast %big to offset: [0], sizes: [8], strides: [1] : memref<16xf32> to memref<8xf32>
  affine.for %i = 0 to 8 {
    affine.store %x, %t[%i] : memref<8xf32>
  }
  func.call @fill(%t) : (memref<8xf32>) -> ()
  %v = affine.load %t[0] : memref<8xf32>
  return %v : f32
}
// -----
func.func private @fill(memref<8xf32>)
func.func @f(%x: f32) -> f32 {
  %t = memref.alloc() : memref<8xf32>
  affine.for %i = 0 to 8 {
    affine.store %x, %t[%i] : memref<8xf32>
  }
  func.call @fill(%t) : (memref<8xf32>) -> ()
  %v = affine.load %t[0] : memref<8xf32>
  return %v : f32
}
// =====
// The callee is given equal memrefs, of which one has been collapsed.
func.func private @fill(memref<8xf32>)
func.func @f(%x: f32) -> f32 {
  %t = memref.alloc() : memref<2x4xf32>
  %flat = memref.collapse_shape %t [[0, 1]] : memref<2x4xf32> into memref<8xf32>
  affine.for %i = 0 to 8 {
    affine.store %x, %flat[%i] : memref<8xf32>
  }
  func.call @fill(%flat) : (memref<8xf32>) -> ()
  %v = affine.load %flat[0] : memref<8xf32>
  return %v : f32
}
// -----
func.func private @fill(memref<8xf32>)
func.func @f(%x: f32) -> f32 {
  %flat = memref.alloc() : memref<8xf32>
  affine.for %i = 0 to 8 {
    affine.store %x, %flat[%i] : memref<8xf32>
  }
  func.call @fill(%flat) : (memref<8xf32>) -> ()
  %v = affine.load %flat[0] : memref<8xf32>
  return %v : f32
}
// =====
// The callee cannot tell what lies beside its window.
func.func private @use(memref<2xf32, strided<[1]>>)
func.func @f(%x: f32, %y: f32) {
  %t = memref.alloca() : memref<4xf32>
  affine.for %i = 0 to 4 {
    affine.store %x, %t[%i] : memref<4xf32>
  }
  %half = memref.subview %t[0] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1]>>
  func.call @use(%half) : (memref<2xf32, strided<[1]>>) -> ()
  return
}
// -----
// replace: 0 to 4 => 0 to 2
// =====
// The callee is declared with its layout normalized.
#tile = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func private @ext(memref<16xf64, #tile>)
func.func @f() {
  %a = memref.alloc() : memref<16xf64, #tile>
  call @ext(%a) : (memref<16xf64, #tile>) -> ()
  return
}
// -----
func.func private @ext(memref<4x4xf64>)
func.func @f() {
  %a = memref.alloc() : memref<4x4xf64>
  call @ext(%a) : (memref<4x4xf64>) -> ()
  return
}
// =====
// A pass has turned an op into a call of the C library.
func.func @f(%x: f32) -> f32 {
  %y = math.tanh %x : f32
  return %y : f32
}
// -----
func.func private @tanhf(f32) -> f32
func.func @f(%x: f32) -> f32 {
  %y = func.call @tanhf(%x) : (f32) -> f32
  return %y : f32
}
// =====
// A function that touches no memory need not be called for nothing.
func.func private @pure(f32) -> f32 attributes {llvm.readnone}
func.func @f(%x: f32) -> f32 {
  %unused = func.call @pure(%x) : (f32) -> f32
  return %x : f32
}
// -----
// replace: %unused = func.call @pure(%x) : (f32) -> f32 =>
// =====
// The store that goes is to memory that ends with the function.
func.func private @use(memref<1xf32>)
func.func @f(%x: f32, %y: f32) {
  %t = memref.alloc() : memref<1xf32>
  affine.store %x, %t[0] : memref<1xf32>
  func.call @use(%t) : (memref<1xf32>) -> ()
  affine.store %y, %t[0] : memref<1xf32>
  memref.dealloc %t : memref<1xf32>
  return
}
// -----
func.func private @use(memref<1xf32>)
func.func @f(%x: f32, %y: f32) {
  %t = memref.alloc() : memref<1xf32>
  affine.store %x, %t[0] : memref<1xf32>
  func.call @use(%t) : (memref<1xf32>) -> ()
  memref.dealloc %t : memref<1xf32>
  return
}
// =====
// An argument that is freed has no contents.
func.func @f(%A: memref<2xf32>, %x: f32) {
  affine.store %x, %A[0] : memref<2xf32>
  memref.dealloc %A : memref<2xf32>
  return
}
// -----
// replace: %A[0] => %A[1]
// =====
// The stack ends with the function, though a callee has seen it.
func.func private @use(memref<i32>)
func.func @f(%x: i32, %y: i32) {
  %t = memref.alloca() : memref<i32>
  affine.store %x, %t[] : memref<i32>
  func.call @use(%t) : (memref<i32>) -> ()
  affine.store %y, %t[] : memref<i32>
  return
}
// -----
// replace: affine.store %y, %t[] : memref<i32> =>
// =====
// The bits are equal, though the first view of the pool has integers.
func.func private @use(memref<4xf32>)
func.func @f(%x: f32, %I: memref<4xi32>) {
  %a = memref.alloc() : memref<4xi32>
  %b = memref.alloc() : memref<4xf32>
  affine.for %i = 0 to 4 {
    affine.store %x, %b[%i] : memref<4xf32>
  }
  func.call @use(%b) : (memref<4xf32>) -> ()
  return
}
// -----
func.func private @use(memref<4xf32>)
func.func @f(%x: f32, %I: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c16 = arith.constant 16 : index
  %pool = memref.alloc() : memref<32xi8>
  %a = memref.view %pool[%c0][] : memref<32xi8> to memref<4xi32>
  %b = memref.view %pool[%c16][] : memref<32xi8> to memref<4xf32>
  affine.for %i = 0 to 4 {
    affine.store %x, %b[%i] : memref<4xf32>
  }
  func.call @use(%b) : (memref<4xf32>) -> ()
  return
}
// =====
// A pool reuses the bytes of doubles for halves.
func.func @f(%x: f64, %y: i16) -> (f64, i16) {
  return %x, %y : f64, i16
}
// -----
func.func @f(%x: f64, %y: i16) -> (f64, i16) {
  %c0 = arith.constant 0 : index
  %pool = memref.alloca() : memref<8xi8>
  %doubles = memref.view %pool[%c0][] : memref<8xi8> to memref<f64>
  %halves = memref.view %pool[%c0][] : memref<8xi8> to memref<4xi16>
  affine.store %x, %doubles[] : memref<f64>
  %a = affine.load %doubles[] : memref<f64>
  affine.store %y, %halves[1] : memref<4xi16>
  %b = affine.load %halves[1] : memref<4xi16>
  return %a, %b : f64, i16
}
// =====
// A bitcast goes through memory.
func.func @f(%x: f32) -> i32 {
  %bits = arith.bitcast %x : f32 to i32
  return %bits : i32
}
// -----
func.func @f(%x: f32) -> i32 {
  %c0 = arith.constant 0 : index
  %pool = memref.alloca() : memref<4xi8>
  %real = memref.view %pool[%c0][] : memref<4xi8> to memref<f32>
  %whole = memref.view %pool[%c0][] : memref<4xi8> to memref<i32>
  affine.store %x, %real[] : memref<f32>
  %bits = affine.load %whole[] : memref<i32>
  return %bits : i32
}
// =====
// The returned memrefs have equal elements.
func.func @f(%x: f32, %y: f32) -> memref<1xf32, strided<[1], offset: ?>> {
  %t = memref.alloc() : memref<2xf32>
  affine.store %x, %t[0] : memref<2xf32>
  affine.store %y, %t[1] : memref<2xf32>
  %s = memref.subview %t[1] [1] [1] : memref<2xf32> to memref<1xf32, strided<[1], offset: 1>>
  %r = memref.cast %s : memref<1xf32, strided<[1], offset: 1>> to memref<1xf32, strided<[1], offset: ?>>
  return %r : memref<1xf32, strided<[1], offset: ?>>
}
// -----
func.func @f(%x: f32, %y: f32) -> memref<1xf32, strided<[1], offset: ?>> {
  %t = memref.alloc() : memref<1xf32>
  affine.store %y, %t[0] : memref<1xf32>
  %r = memref.cast %t : memref<1xf32> to memref<1xf32, strided<[1], offset: ?>>
  return %r : memref<1xf32, strided<[1], offset: ?>>
}
// =====
// A transposed buffer is returned through a transposed view.
func.func @f(%A: memref<2x3xi32>) -> memref<2x3xi32, strided<[?, ?]>> {
  %t = memref.alloc() : memref<2x3xi32>
  memref.copy %A, %t : memref<2x3xi32> to memref<2x3xi32>
  %r = memref.cast %t : memref<2x3xi32> to memref<2x3xi32, strided<[?, ?]>>
  return %r : memref<2x3xi32, strided<[?, ?]>>
}
// -----
func.func @f(%A: memref<2x3xi32>) -> memref<2x3xi32, strided<[?, ?]>> {
  %t = memref.alloc() : memref<3x2xi32>
  %v = memref.transpose %t (i, j) -> (j, i) : memref<3x2xi32> to memref<2x3xi32, strided<[1, 2]>>
  memref.copy %A, %v : memref<2x3xi32> to memref<2x3xi32, strided<[1, 2]>>
  %r = memref.cast %v : memref<2x3xi32, strided<[1, 2]>> to memref<2x3xi32, strided<[?, ?]>>
  return %r : memref<2x3xi32, strided<[?, ?]>>
}
// =====
// A returned memref has its layout normalized.
func.func @f() -> memref<6xindex, affine_map<(i) -> (i mod 2, i floordiv 2)>> {
  %t = memref.alloc() : memref<6xindex, affine_map<(i) -> (i mod 2, i floordiv 2)>>
  affine.for %i = 0 to 6 {
    affine.store %i, %t[%i] : memref<6xindex, affine_map<(i) -> (i mod 2, i floordiv 2)>>
  }
  return %t : memref<6xindex, affine_map<(i) -> (i mod 2, i floordiv 2)>>
}
// -----
// replace: 6xindex, affine_map<(i) -> (i mod 2, i floordiv 2)> => 2x3xindex
// replace: %t[%i] => %t[%i mod 2, %i floordiv 2]
// =====
// The callee promises not to read what was stored for it.
func.func private @fill(memref<f32> {llvm.writeonly})
func.func @f(%x: f32) {
  %t = memref.alloca() : memref<f32>
  %zero = arith.constant 0.0 : f32
  affine.store %x, %t[] : memref<f32>
  func.call @fill(%t) : (memref<f32>) -> ()
  return
}
// -----
// replace: store %x => store %zero
// =====
// The body of a `linalg.map` is an op with attributes.
func.func @f(%A: memref<2xf32>, %B: memref<2xf32>) {
  linalg.map { arith.addf } ins(%A, %A : memref<2xf32>, memref<2xf32>) outs(%B : memref<2xf32>)
  return
}
// -----
// replace: { arith.addf } => { arith.addf {fastmath = #arith.fastmath<none>} }
