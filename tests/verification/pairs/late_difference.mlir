// The versions agree for every size up to 1,000.
func.func @fill(%n: index, %x: f32, %out: memref<?xf32>) {
  affine.for %i = 0 to %n {
    affine.store %x, %out[%i] : memref<?xf32>
  }
  return
}
// -----
// replace: to %n => to min affine_map<()[n] -> (n, 1000)>()[%n]
// ^ different: with %n = 1001, %out[1000] ends as 0.676366, not -0.792152
//   line 3 is now: affine.for %i = 0 to min affine_map<()[n] -> (n, 1000)>()[%n]
//   line 3 was: affine.for %i = 0 to %n
// -----
// replace: to %n => to affine_map<()[n] -> (n floordiv 4 * 4)>()[%n]
// ^ different: with %n = 1, %out[0] ends as 0.946858, not -0.792152
//   line 3 is now: affine.for %i = 0 to affine_map<()[n] -> (n floordiv 4 * 4)>()[%n]
//   line 3 was: affine.for %i = 0 to %n
