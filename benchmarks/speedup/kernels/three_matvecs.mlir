// Three matrices times one vector.
func.func @three_matvecs(%A: memref<1000x1000xf32>, %B: memref<1000x1000xf32>, %C: memref<1000x1000xf32>, %v: memref<1000xf32>, %R: memref<3x1000xf32>) {
  affine.for %i = 0 to 1000 {
    affine.for %j = 0 to 1000 {
      %v_j = affine.load %v[%j] : memref<1000xf32>
      %m0 = affine.load %A[%i, %j] : memref<1000x1000xf32>
      %old0 = affine.load %R[0, %i] : memref<3x1000xf32>
      %p0 = arith.mulf %m0, %v_j : f32
      %new0 = arith.addf %old0, %p0 : f32
      affine.store %new0, %R[0, %i] : memref<3x1000xf32>
      %m1 = affine.load %B[%i, %j] : memref<1000x1000xf32>
      %old1 = affine.load %R[1, %i] : memref<3x1000xf32>
      %p1 = arith.mulf %m1, %v_j : f32
      %new1 = arith.addf %old1, %p1 : f32
      affine.store %new1, %R[1, %i] : memref<3x1000xf32>
      %m2 = affine.load %C[%i, %j] : memref<1000x1000xf32>
      %old2 = affine.load %R[2, %i] : memref<3x1000xf32>
      %p2 = arith.mulf %m2, %v_j : f32
      %new2 = arith.addf %old2, %p2 : f32
      affine.store %new2, %R[2, %i] : memref<3x1000xf32>
    }
  }
  return
}
