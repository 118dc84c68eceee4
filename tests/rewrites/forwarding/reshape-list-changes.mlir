// The list is set twice, so the second reshape has other sizes than the first.
// set: assume-distinct-arguments = true
func.func @f(%A: memref<16xf32>, %x: f32) -> f32 {
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %sizes = memref.alloca() : memref<2xindex>
  affine.store %c2, %sizes[0] : memref<2xindex>
  affine.store %c8, %sizes[1] : memref<2xindex>
  %wide = memref.reshape %A(%sizes) : (memref<16xf32>, memref<2xindex>) -> memref<?x?xf32>
  affine.store %c8, %sizes[0] : memref<2xindex>
  affine.store %c2, %sizes[1] : memref<2xindex>
  %tall = memref.reshape %A(%sizes) : (memref<16xf32>, memref<2xindex>) -> memref<?x?xf32>
  affine.store %x, %wide[1, 0] : memref<?x?xf32>
  %v = affine.load %tall[1, 0] : memref<?x?xf32>
  return %v : f32
}
// ===== fix: forward
// unchanged
