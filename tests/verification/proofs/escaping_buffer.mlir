// What unknown code has given cannot be a buffer that escapes only later.
func.func private @get() -> memref<4xf32>
func.func private @keep(memref<4xf32>)
func.func @f() {
  %local = memref.alloc() : memref<4xf32>
  %given = func.call @get() : () -> memref<4xf32>
  affine.for %i = 0 to 4 {
    %x = affine.load %given[3 - %i] : memref<4xf32>
    affine.store %x, %local[%i] : memref<4xf32>
  }
  func.call @keep(%local) : (memref<4xf32>) -> ()
  return
}
// -----
// replace: %given[3 - %i] => %given[%i]
// replace: %local[%i] => %local[3 - %i]
// ^ equivalent
