func.func @kernel(%a: memref<16xi32>, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c8 = arith.constant 8 : index
  scf.for %i = %c0 to %c8 step %c1 {
    %d = arith.subi %i, %n : index
    %is_inside = arith.cmpi ult, %d, %c4 : index
    %is_later = arith.cmpi ne, %i, %c0 : index
    %both = arith.andi %is_inside, %is_later : i1
    %v = scf.if %both -> i32 {
      %w = memref.load %a[%d] : memref<16xi32>
      scf.yield %w : i32
    } else {
      scf.yield %x : i32
    }
    memref.store %v, %a[%i] : memref<16xi32>
  }
  return
}
// ===== steps: 6 raise
// Raise the nest of %i to affine ops
func.func @kernel(%a: memref<16xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to 8 {
    %v = affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0, s0 - d0 + 3 >= 0, d0 - 1 >= 0)>(%i)[%n] -> (i32) {
      %w = affine.load %a[%i - symbol(%n)] : memref<16xi32>
      affine.yield %w : i32
    } else {
      affine.yield %x : i32
    }
    affine.store %v, %a[%i] : memref<16xi32>
  }
  return
}
