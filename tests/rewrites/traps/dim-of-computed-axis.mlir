// %A has no axis 2, so the memref.dim has to stay under the guard.
func.func @kernel(%A: memref<?x?xi32>, %B: memref<?x?xi32>, %C: memref<?x?xi32>, %n: index) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      %a = affine.load %A[%i, %j] : memref<?x?xi32>
      affine.store %a, %B[%i, %j] : memref<?x?xi32>
    }
  }
  affine.for %i = 0 to 2 {
    %d = memref.dim %A, %i : memref<?x?xi32>
    affine.for %j = 0 to 4 {
      %a = affine.load %B[%i, %j] : memref<?x?xi32>
      %e = arith.index_cast %d : index to i32
      %f = arith.addi %a, %e : i32
      affine.store %f, %C[%i, %j] : memref<?x?xi32>
    }
  }
  return
}
// ===== fix: fuse
// %A has no axis 2, so the memref.dim has to stay under the guard.
func.func @kernel(%A: memref<?x?xi32>, %B: memref<?x?xi32>, %C: memref<?x?xi32>, %n: index) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      %a = affine.load %A[%i, %j] : memref<?x?xi32>
      affine.store %a, %B[%i, %j] : memref<?x?xi32>
    }
    affine.if affine_set<(d0) : (1 - d0 >= 0)>(%i) {
      %d = memref.dim %A, %i : memref<?x?xi32>
      affine.for %j = 0 to 4 {
        %a = affine.load %B[%i, %j] : memref<?x?xi32>
        %e = arith.index_cast %d : index to i32
        %f = arith.addi %a, %e : i32
        affine.store %f, %C[%i, %j] : memref<?x?xi32>
      }
    }
  }
  return
}
