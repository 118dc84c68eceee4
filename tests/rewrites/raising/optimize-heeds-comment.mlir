func.func @kernel(%a: memref<512x512xf32>, %b: memref<512xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c512 = arith.constant 512 : index
  scf.for %k = %c0 to %c512 step %c1 {
    memref.store %x, %b[%k] : memref<512xf32>
  }
  // affine-lsp: ignore[raisable-loop]
  scf.for %j = %c0 to %c512 step %c1 {
    scf.for %i = %c0 to %c512 step %c1 {
      memref.store %x, %a[%i, %j] : memref<512x512xf32>
    }
  }
  return
}
// ===== optimize: all
// unchanged
