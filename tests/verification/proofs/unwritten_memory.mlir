// Where the first version loads what nothing has written, any value is right.
func.func @f(%out: memref<4xf32>, %x: f32) {
  %t = memref.alloca() : memref<4xf32>
  affine.for %i = 0 to 3 {
    affine.store %x, %t[%i] : memref<4xf32>
  }
  affine.for %i = 0 to 4 {
    %y = affine.load %t[%i] : memref<4xf32>
    affine.store %y, %out[%i] : memref<4xf32>
  }
  return
}
// -----
// replace: 0 to 3 => 0 to 4
// ^ equivalent
// -----
// replace: 0 to 3 => 0 to 2
// ^ unproven
// -----
// replace: 0 to 3 => 1 to 4
// ^ unproven
