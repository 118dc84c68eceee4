// MLIR rejects a constant step of 0 even where it never runs, so that copy of the branch goes.
func.func @kernel(%A: memref<8xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  affine.for %i = 0 to 3 {
    affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%i) {
      scf.parallel (%j) = (%c0) to (%c8) step (%i) {
        memref.store %x, %A[%j] : memref<8xf32>
      }
    }
  }
  return
}
// ===== steps: 5 unroll=full
// Unroll %i fully
// MLIR rejects a constant step of 0 even where it never runs, so that copy of the branch goes.
func.func @kernel(%A: memref<8xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %i_1 = arith.constant 1 : index
  affine.if affine_set<() : (0 >= 0)>() {
    scf.parallel (%j) = (%c0) to (%c8) step (%i_1) {
      memref.store %x, %A[%j] : memref<8xf32>
    }
  }
  %i_2 = arith.constant 2 : index
  affine.if affine_set<() : (1 >= 0)>() {
    scf.parallel (%j) = (%c0) to (%c8) step (%i_2) {
      memref.store %x, %A[%j] : memref<8xf32>
    }
  }
  return
}
