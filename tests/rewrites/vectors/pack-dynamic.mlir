func.func @kernel(%B: memref<?x?xf32>, %C: memref<8x8xf32>, %n: index, %m: index) {
  %c0 = arith.constant 0 : index
  %rows = memref.dim %B, %c0 : memref<?x?xf32>
  // If %n is 0, the columns need not exist.
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %rows {
      affine.for %k = 0 to %m {
        %shifted = affine.apply affine_map<(d0) -> (d0 + 1)>(%k)
        %b = memref.load %B[%j, %shifted] : memref<?x?xf32>
        %c = affine.load %C[%i, %j] : memref<8x8xf32>
        %s = arith.addf %c, %b : f32
        affine.store %s, %C[%i, %j] : memref<8x8xf32>
      }
    }
  }
  affine.parallel (%p) = (0) to (4) {
    affine.for %q = 0 to 7 {
      affine.if affine_set<(d0, d1) : (d0 + d1 - 2 >= 0)>(%p, %q) {
        %b = affine.load %B[%p + %q - 2, 0] : memref<?x?xf32>
        affine.store %b, %C[%p, %q] : memref<8x8xf32>
      }
    }
  }
  return
}
// ===== steps: %i pack=%B,%j, %p/%q pack=%B
