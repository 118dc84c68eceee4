// A product whose sizes turn out to be small on one side.
// sizes: 1, 1024, 1024, 1024, 1, 1024
func.func @dynamic_thin_product(%A: memref<?x?xf32>, %B: memref<?x?xf32>, %C: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %M = memref.dim %A, %c0 : memref<?x?xf32>
  %K = memref.dim %A, %c1 : memref<?x?xf32>
  %N = memref.dim %B, %c1 : memref<?x?xf32>
  affine.for %i = 0 to %M {
    affine.for %j = 0 to %N {
      affine.for %k = 0 to %K {
        %x = affine.load %A[%i, %k] : memref<?x?xf32>
        %y = affine.load %B[%k, %j] : memref<?x?xf32>
        %old = affine.load %C[%i, %j] : memref<?x?xf32>
        %p = arith.mulf %x, %y : f32
        %new = arith.addf %old, %p : f32
        affine.store %new, %C[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}
