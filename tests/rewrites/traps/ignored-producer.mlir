// `fix` keeps off a silenced loop, whichever of the pair it is.
func.func @kernel(%A: memref<8xi32>, %B: memref<8xi32>, %z: i32) {
  // affine-lsp: ignore[fusable-loops]
  affine.for %i = 0 to 8 {
    affine.store %z, %A[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %a = affine.load %A[%i] : memref<8xi32>
    affine.store %a, %B[%i] : memref<8xi32>
  }
  return
}
// ===== fix: fuse
// unchanged
