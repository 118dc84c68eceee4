// A bound that the step does not divide still leaves whole groups.
func.func @kernel(%a: memref<12x12xi32>, %x: i32, %n: index) {
  affine.for %i = 0 to affine_map<()[s0] -> (s0 + 6)>()[%n] {
    affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) step 2 {
      affine.store %x, %a[%i, %j] : memref<12x12xi32>
    }
  }
  return
}
// ===== steps: 4 unroll=3
// Unroll %j by 3
// A bound that the step does not divide still leaves whole groups.
func.func @kernel(%a: memref<12x12xi32>, %x: i32, %n: index) {
  affine.for %i = 0 to affine_map<()[s0] -> (s0 + 6)>()[%n] {
    affine.for %j = 0 to affine_map<(d0) -> (d0 - 3)>(%i) step 6 {
      affine.store %x, %a[%i, %j] : memref<12x12xi32>
      affine.store %x, %a[%i, %j + 2] : memref<12x12xi32>
      affine.store %x, %a[%i, %j + 4] : memref<12x12xi32>
    }
    affine.for %j = affine_map<(d0) -> (d0 - (d0 + 2) mod 6 + 2)>(%i) to affine_map<(d0) -> (d0 + 1)>(%i) step 2 {
      affine.store %x, %a[%i, %j] : memref<12x12xi32>
    }
  }
  return
}
