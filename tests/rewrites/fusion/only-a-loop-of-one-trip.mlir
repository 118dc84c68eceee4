// The only loop that could take the padding in runs once, so nothing would move closer.
func.func @kernel(%A: memref<1x64x64xf32> {llvm.noalias}, %B: memref<1x64x64xf32> {llvm.noalias}) {
  affine.for %i = 0 to 64 {
    affine.for %j = 0 to 64 {
      %x = affine.load %B[0, %i, %j] : memref<1x64x64xf32>
      affine.store %x, %A[0, %i, %j] : memref<1x64x64xf32>
    }
  }
  affine.for %batch = 0 to 1 {
    affine.for %i = 0 to 64 {
      affine.for %j = 0 to 64 {
        %x = affine.load %A[%batch, 63 - %i, 63 - %j] : memref<1x64x64xf32>
        %y = affine.load %A[%batch, %i, %j] : memref<1x64x64xf32>
        %sum = arith.addf %x, %y : f32
        affine.store %sum, %B[%batch, %i, %j] : memref<1x64x64xf32>
      }
    }
  }
  return
}
// ===== fix: fuse
// unchanged
