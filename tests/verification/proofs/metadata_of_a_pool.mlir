// The base of a `memref.view` starts at its shift, and not at the start of the pool.
func.func @f(%x: f32, %y: f32) -> f32 {
  return %y : f32
}
// -----
func.func @f(%x: f32, %y: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %pool = memref.alloca() : memref<32xi8>
  %all = memref.view %pool[%c0][] : memref<32xi8> to memref<8xf32>
  linalg.fill ins(%x : f32) outs(%all : memref<8xf32>)
  %view = memref.view %pool[%c8][] : memref<32xi8> to memref<4xf32>
  %base, %offset, %size, %stride = memref.extract_strided_metadata %view
      : memref<4xf32> -> memref<f32>, index, index, index
  %part = memref.reinterpret_cast %base to offset: [1], sizes: [2], strides: [1]
      : memref<f32> to memref<2xf32, strided<[1], offset: 1>>
  affine.store %y, %part[0] : memref<2xf32, strided<[1], offset: 1>>
  %z = affine.load %all[3] : memref<8xf32>
  return %z : f32
}
// ^ equivalent
// -----
// replace: %all[3] => %all[1]
// ^ unproven
