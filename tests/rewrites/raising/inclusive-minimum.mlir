// The outer loop counts up to %n, so that is no limit so large that `%n + 1` could overflow.
func.func @kernel(%a: memref<64xi32>, %n: index, %x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  scf.for %tile = %c0 to %n step %c4 {
    %full = arith.addi %tile, %c3 : index
    %last = arith.minsi %full, %n : index
    %end = arith.addi %last, %c1 : index
    scf.for %i = %tile to %end step %c1 {
      memref.store %x, %a[%i] : memref<64xi32>
    }
  }
  return
}
// ===== steps: %tile raise
// Raise the nest of %tile to affine ops
// The outer loop counts up to %n, so that is no limit so large that `%n + 1` could overflow.
func.func @kernel(%a: memref<64xi32>, %n: index, %x: i32) {
  affine.for %tile = 0 to %n step 4 {
    affine.for %i = affine_map<(d0) -> (d0)>(%tile) to min affine_map<(d0)[s0] -> (d0 + 4, s0 + 1)>(%tile)[%n] {
      affine.store %x, %a[%i] : memref<64xi32>
    }
  }
  return
}
