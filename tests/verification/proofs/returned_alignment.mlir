// A caller may rely on the alignment of a buffer that it gets.
func.func @f(%x: f32) -> memref<f32> {
  %A = memref.alloc() {alignment = 4096 : i64} : memref<f32>
  affine.store %x, %A[] : memref<f32>
  return %A : memref<f32>
}
// -----
// replace: affine.store => memref.store
// ^ equivalent
// -----
// replace: {alignment = 4096 : i64} =>
// ^ unproven
