func.func @kernel(%a: memref<8xi32>, %b: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %b[%i] : memref<8xi32>
  }
  // affine-lsp: ignore[fusable-loops]
  affine.for %j = 0 to 8 {
    %x = affine.load %b[%j] : memref<8xi32>
    %y = arith.muli %x, %x : i32
    affine.store %y, %a[%j] : memref<8xi32>
  }
  return
}
// ===== fix: fuse
// unchanged
