// The loops %row and %pixel are not parallel, though their first inner loops do not show it.
func.func @carried(%image: memref<16x16xf32> {llvm.noalias}, %norms: memref<16xf32> {llvm.noalias},
                   %peaks: memref<16xf32> {llvm.noalias}) {
  affine.for %row = 0 to 16 {
    affine.for %col = 0 to 16 {
      %x = affine.load %image[%row, %col] : memref<16x16xf32>
      %norm = affine.load %norms[%row] : memref<16xf32>
      %sum = arith.addf %norm, %x : f32
      affine.store %sum, %norms[%row] : memref<16xf32>
    }
    affine.for %col = 0 to 16 {
      %norm = affine.load %norms[%row] : memref<16xf32>
      %peak = affine.load %peaks[%col] : memref<16xf32>
      %next = arith.subf %norm, %peak : f32
      affine.store %next, %peaks[%col] : memref<16xf32>
    }
  }
  affine.for %pixel = 0 to 8 {
    affine.for %lane = 0 to 16 {
      %below = affine.load %image[%pixel + 8, %lane] : memref<16x16xf32>
      affine.store %below, %image[%pixel + 1, %lane] : memref<16x16xf32>
    }
  }
  return
}
