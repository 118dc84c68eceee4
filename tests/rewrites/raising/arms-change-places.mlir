func.func @kernel(%a: memref<16xi32>, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %differs = arith.cmpi ne, %i, %n : index
    scf.if %differs {
      // Not the chosen one.
      memref.store %x, %a[%i] : memref<16xi32>
    } else {
      %next = arith.addi %i, %c8 : index
      memref.store %x, %a[%next] : memref<16xi32>
    }
    %is_early = arith.cmpi slt, %i, %c2 : index
    %is_late = arith.cmpi sgt, %i, %c5 : index
    %is_border = arith.ori %is_early, %is_late : i1
    scf.if %is_border {
      %v = memref.load %a[%c8] : memref<16xi32>
      memref.store %v, %a[%i] : memref<16xi32>
    }
  }
  return
}
// ===== steps: 7 raise
// Raise the nest of %i to affine ops
func.func @kernel(%a: memref<16xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.if affine_set<(d0)[s0] : (d0 - s0 == 0)>(%i)[%n] {
      affine.store %x, %a[%i + 8] : memref<16xi32>
    } else {
      // Not the chosen one.
      affine.store %x, %a[%i] : memref<16xi32>
    }
    affine.if affine_set<(d0) : (d0 - 2 >= 0, 5 - d0 >= 0)>(%i) {
    } else {
      %v = affine.load %a[8] : memref<16xi32>
      affine.store %v, %a[%i] : memref<16xi32>
    }
  }
  return
}
