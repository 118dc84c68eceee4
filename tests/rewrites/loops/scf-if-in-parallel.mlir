// The condition of an scf.if keeps the cells that are read apart from those that are written.
func.func @kernel(%a: memref<64xi32>) {
  %c32 = arith.constant 32 : index
  affine.for %i = 0 to 64 {
    %low = arith.cmpi slt, %i, %c32 : index
    scf.if %low {
      %v = affine.load %a[%i] : memref<64xi32>
      affine.store %v, %a[%i + 32] : memref<64xi32>
    }
  }
  affine.for %i = 0 to 64 {
    %low = arith.cmpi slt, %i, %c32 : index
    scf.if %low {
      %v = affine.load %a[%i] : memref<64xi32>
      affine.store %v, %a[%i + 31] : memref<64xi32>
    }
  }
  return
}
// ===== steps: 4 parallelize
// Convert to affine.parallel
// The condition of an scf.if keeps the cells that are read apart from those that are written.
func.func @kernel(%a: memref<64xi32>) {
  %c32 = arith.constant 32 : index
  affine.parallel (%i) = (0) to (64) {
    %low = arith.cmpi slt, %i, %c32 : index
    scf.if %low {
      %v = affine.load %a[%i] : memref<64xi32>
      affine.store %v, %a[%i + 32] : memref<64xi32>
    }
  }
  affine.for %i = 0 to 64 {
    %low = arith.cmpi slt, %i, %c32 : index
    scf.if %low {
      %v = affine.load %a[%i] : memref<64xi32>
      affine.store %v, %a[%i + 31] : memref<64xi32>
    }
  }
  return
}
// ===== steps: 11 parallelize
// refused: iteration %i = 31 reads %a[31], written at %i = 0 (read after write, line 14 and line 15)
