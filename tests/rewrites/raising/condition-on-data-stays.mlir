func.func @kernel(%a: memref<16xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %v = memref.load %a[%i] : memref<16xi32>
    %is_less = arith.cmpi slt, %v, %x : i32
    scf.if %is_less {
      memref.store %x, %a[%i] : memref<16xi32>
    }
  }
  return
}
// ===== steps: 5 raise
// Raise the nest of %i to affine ops, except the scf.if at line 8 (its condition `%is_less` depends on `%v`, which is loaded from memory)
func.func @kernel(%a: memref<16xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    %v = affine.load %a[%i] : memref<16xi32>
    %is_less = arith.cmpi slt, %v, %x : i32
    scf.if %is_less {
      affine.store %x, %a[%i] : memref<16xi32>
    }
  }
  return
}
