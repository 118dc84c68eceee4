func.func @kernel(%a: memref<16xi32>, %p: i64, %q: i64, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %is_less = arith.cmpi slt, %p, %q : i64
  scf.for %i = %c0 to %c8 step %c1 {
    scf.if %is_less {
      memref.store %x, %a[%i] : memref<16xi32>
    }
  }
  return
}
// ===== steps: 6 raise
// Raise the nest of %i to affine ops, except the scf.if at line 7 (its condition `%is_less` compares two `i64` whose difference may overflow)
func.func @kernel(%a: memref<16xi32>, %p: i64, %q: i64, %x: i32) {
  %is_less = arith.cmpi slt, %p, %q : i64
  affine.for %i = 0 to 8 {
    scf.if %is_less {
      affine.store %x, %a[%i] : memref<16xi32>
    }
  }
  return
}
