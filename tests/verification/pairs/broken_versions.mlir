func.func @clear(%out: memref<8xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %out[%i] : memref<8xf32>
  }
  return
}
// -----
// replace: @clear => @other
// ^ different: it is missing from the second version
// -----
// replace: store %x => store %y
// ^ different: it has become invalid at line 3: `%y` is not defined
// -----
// replace: 8xf32 => 9xf32
// ^ different: its signature has changed, and no layout explains it: argument 1 is `memref<9xf32>`; before, `memref<8xf32>`
// -----
// replace: %x: f32 => %x: f32, %y: f32
// ^ different: its signature has changed, and no layout explains it: it has 3 arguments; before, 2
// -----
// replace: 0 to 8 => 0 to 9
// ^ different: affine.store at line 3 for %i = 8 touches %out[8], out of bounds for a memref of 8, where the first version is sound
//   line 2 is now: affine.for %i = 0 to 9
//   line 2 was: affine.for %i = 0 to 8
