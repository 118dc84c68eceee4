func.func @divide(%n: index, %a: i32, %b: i32, %out: memref<?xi32>) {
  affine.for %i = 0 to %n {
    %q = arith.divsi %a, %b : i32
    affine.store %q, %out[%i] : memref<?xi32>
  }
  return
}
// -----
func.func @divide(%n: index, %a: i32, %b: i32, %out: memref<?xi32>) {
  %q = arith.divsi %a, %b : i32
  affine.for %i = 0 to %n {
    affine.store %q, %out[%i] : memref<?xi32>
  }
  return
}
// ^ different: with (%n = 0, %b = 0), arith.divsi at line 2 divides by zero, where the first version is sound
//   line 2 has moved from line 3: %q = arith.divsi %a, %b : i32
