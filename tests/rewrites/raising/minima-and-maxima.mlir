func.func @kernel(%a: memref<16xi32>, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c14 = arith.constant 14 : index
  scf.for %tile = %c0 to %c14 step %c4 {
    %left = arith.subi %c14, %tile : index
    %is_short = arith.cmpi slt, %left, %c4 : index
    %size = arith.select %is_short, %left, %c4 : index
    %end = arith.addi %tile, %size : index
    %start = arith.maxsi %tile, %n : index
    scf.for %i = %start to %end step %c1 {
      memref.store %x, %a[%i] : memref<16xi32>
    }
  }
  return
}
// ===== steps: 12 raise
// Raise the nest of %tile to affine ops
func.func @kernel(%a: memref<16xi32>, %n: index, %x: i32) {
  affine.for %tile = 0 to 14 step 4 {
    affine.for %i = max affine_map<(d0)[s0] -> (d0, s0)>(%tile)[%n] to min affine_map<(d0) -> (14, d0 + 4)>(%tile) {
      affine.store %x, %a[%i] : memref<16xi32>
    }
  }
  return
}
