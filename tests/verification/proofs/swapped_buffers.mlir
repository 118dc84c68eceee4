// Two buffers change places in each step.
!row = memref<8xf32>
func.func @steps(%A: !row, %B: !row, %n: index) -> f32 {
  %last:2 = affine.for %t = 0 to %n iter_args(%old = %A, %new = %B) -> (!row, !row) {
    affine.for %i = 0 to 7 {
      %x = affine.load %old[%i + 1] : !row
      %y = arith.mulf %x, %x : f32
      affine.store %y, %new[%i] : !row
    }
    affine.yield %new, %old : !row, !row
  }
  %result = affine.load %last#0[0] : !row
  return %result : f32
}
// -----
// replace: %t = 0 to %n => %t = 1 to affine_map<()[n] -> (n + 1)>()[%n]
// replace: [%i + 1] => [7 - %i]
// replace: %new[%i] => %new[6 - %i]
// ^ equivalent
// -----
// replace: affine.yield %new, %old => affine.yield %old, %new
// ^ different
// -----
// replace: %last#0 => %last#1
// ^ different
// -----
// replace: %t = 0 => %t = 1
// ^ different
