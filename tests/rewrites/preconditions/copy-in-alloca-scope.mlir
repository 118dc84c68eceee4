// MLIR cannot lower a loop in a `memref.alloca_scope`, so a copy there does not become a fill.
func.func @f(%A: memref<8xi32> {llvm.noalias}) {
  %z = arith.constant 3 : i32
  %T = memref.alloc() : memref<8xi32>
  affine.for %i = 0 to 8 {
    affine.store %z, %T[%i] : memref<8xi32>
  }
  memref.alloca_scope {
    memref.copy %T, %A : memref<8xi32> to memref<8xi32>
  }
  return
}
// ===== fix: forward
// unchanged
