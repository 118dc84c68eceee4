// legacy
func @f(%a: memref<8xf32>, %b: memref<8xf32>) {
  %one = constant 1.0 : f32
  affine.for %i = 0 to 8 {
    affine.store %one, %a[%i] : memref<8xf32>
  }
  affine.for %j = 0 to 3 {
    %v = affine.load %a[%j] : memref<8xf32>
    %w = addf %v, %v : f32
    affine.store %w, %b[%j] : memref<8xf32>
  }
  return
}
// ===== fix: fuse
// legacy
func @f(%a: memref<8xf32>, %b: memref<8xf32>) {
  %one = constant 1.0 : f32
  affine.for %i = 0 to 8 {
    affine.store %one, %a[%i] : memref<8xf32>
  }
  %a_private = memref.alloc() : memref<1xf32>
  affine.for %j = 0 to 3 {
    affine.store %one, %a_private[0] : memref<1xf32>
    %v = affine.load %a_private[0] : memref<1xf32>
    %w = addf %v, %v : f32
    affine.store %w, %b[%j] : memref<8xf32>
  }
  memref.dealloc %a_private : memref<1xf32>
  return
}
