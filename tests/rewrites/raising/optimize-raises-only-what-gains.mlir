func.func @kernel(%a: memref<512x512xf32>, %b: memref<512xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c512 = arith.constant 512 : index
  scf.for %k = %c0 to %c512 step %c1 {
    memref.store %x, %b[%k] : memref<512xf32>
  }
  scf.for %j = %c0 to %c512 step %c1 {
    scf.for %i = %c0 to %c512 step %c1 {
      memref.store %x, %a[%i, %j] : memref<512x512xf32>
    }
  }
  return
}
// ===== optimize: all
// @kernel/%j raise: makes the nest affine, for the next steps
// @kernel/%j interchange: puts the loops in the order (%i, %j): the innermost loop walks along rows, and fewer cache lines move
func.func @kernel(%a: memref<512x512xf32>, %b: memref<512xf32>, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c512 = arith.constant 512 : index
  scf.for %k = %c0 to %c512 step %c1 {
    memref.store %x, %b[%k] : memref<512xf32>
  }
  affine.for %i = 0 to 512 {
    affine.for %j = 0 to 512 {
      affine.store %x, %a[%i, %j] : memref<512x512xf32>
    }
  }
  return
}
