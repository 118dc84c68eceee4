// A loop of one trip is only its body, so that nests in it may write memory that overlaps.
func.func private @get() -> memref<4xf32>
func.func @f(%A: memref<4xf32>, %x: f32, %y: f32) {
  %given = func.call @get() : () -> memref<4xf32>
  affine.for %i = 0 to 4 { affine.store %x, %given[%i] : memref<4xf32> }
  affine.for %i = 0 to 4 { affine.store %y, %A[%i] : memref<4xf32> }
  return
}
// -----
func.func private @get() -> memref<4xf32>
func.func @f(%A: memref<4xf32>, %x: f32, %y: f32) {
  %given = func.call @get() : () -> memref<4xf32>
  affine.for %t = 3 to 5 step 2 {
    affine.for %i = 0 to 4 { affine.store %x, %given[%i] : memref<4xf32> }
    affine.for %i = 0 to 4 { affine.store %y, %A[%i + %t - 3] : memref<4xf32> }
  }
  return
}
// ^ equivalent
// -----
// replace: 3 to 5 => 3 to 6
// ^ unproven
// -----
// replace: 3 to 5 => 3 to 3
// ^ unproven
