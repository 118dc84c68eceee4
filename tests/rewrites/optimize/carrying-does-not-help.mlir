// Each row needs the one before, so the scalar stays where it is.
func.func @kernel(%a: memref<64x64xf32>, %x: memref<64xf32>) {
  %zero = arith.constant 0.0 : f32
  %cell = memref.alloca() : memref<f32>
  affine.for %i = 0 to 64 {
    affine.store %zero, %cell[] : memref<f32>
    affine.for %j = 0 to 64 {
      %v = affine.load %x[%j] : memref<64xf32>
      %old = affine.load %cell[] : memref<f32>
      %new = arith.addf %old, %v : f32
      affine.store %new, %cell[] : memref<f32>
    }
    %sum = affine.load %cell[] : memref<f32>
    affine.store %sum, %x[%i] : memref<64xf32>
  }
  return
}
// ===== optimize: all
// unchanged
