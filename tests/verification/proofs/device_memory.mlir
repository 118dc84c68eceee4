func.func @f(%x: f32) -> f32 {
  %A = memref.alloc() : memref<4xf32>
  %unused = gpu.alloc host_shared () : memref<4xf32>
  affine.store %x, %A[0] : memref<4xf32>
  %y = affine.load %A[0] : memref<4xf32>
  gpu.dealloc %unused : memref<4xf32>
  return %y : f32
}
// -----
func.func @f(%x: f32) -> f32 {
  return %x : f32
}
// ^ equivalent
// -----
// The host cannot reach this memory.
func.func @f(%x: f32) -> f32 {
  %A = gpu.alloc () : memref<4xf32>
  affine.store %x, %A[0] : memref<4xf32>
  %y = affine.load %A[0] : memref<4xf32>
  return %y : f32
}
// ^ unproven
