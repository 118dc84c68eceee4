// A parallel loop with calls is compared by its body, in which nests are still followed.
func.func private @use(f32)
func.func @f(%x: f32, %y: f32) {
  affine.parallel (%t) = (0) to (4) {
    %row = memref.alloca() : memref<4xf32>
    affine.for %j = 0 to 4 { affine.store %y, %row[%j] : memref<4xf32> }
    affine.for %i = 0 to 4 { affine.store %x, %row[%i] : memref<4xf32> }
    %z = affine.load %row[%t] : memref<4xf32>
    func.call @use(%z) : (f32) -> ()
  }
  return
}
// -----
// replace: affine.for %j = 0 to 4 { affine.store %y, %row[%j] : memref<4xf32> } =>
// ^ equivalent
// -----
// replace: affine.for %i = 0 to 4 { affine.store %x, %row[%i] : memref<4xf32> } =>
// ^ unproven
