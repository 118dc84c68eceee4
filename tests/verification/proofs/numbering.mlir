// Nests that are made alike are equal at once. Each near miss has the same accesses in another order.
func.func @f(%A: memref<9xf32>, %B: memref<9xf32>, %x: f32) {
  affine.for %t = 0 to 2 {
    affine.for %i = 0 to 8 {
      %a = affine.load %A[%i] : memref<9xf32>
      %b = affine.load %B[%i] : memref<9xf32>
      %s = arith.addf %a, %b : f32
      affine.store %s, %B[%i] : memref<9xf32> // Here the loop may end.
      affine.store %x, %A[%i + 1] : memref<9xf32>
    }
  }
  return
}
// -----
// replace: arith.addf %a, %b => arith.addf %b, %a
// ^ equivalent
// -----
// replace: // Here the loop may end. => } affine.for %i = 0 to 8 {
// ^ different
// -----
// replace: // Here the loop may end. => } } affine.for %t = 0 to 2 { affine.for %i = 0 to 8 {
// ^ different
// -----
// replace: %i = 0 to 8 => %i = 0 to 8 step 2
// ^ different
