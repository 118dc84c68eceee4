func.func @kernel(%A: memref<3x5xf32>, %B: memref<10x5xf32>, %C: memref<3x10xf32>) {
  // C += A times B transposed.
  affine.for %i = 0 to 3 {
    affine.for %k = 0 to 5 {
      affine.for %j = 0 to 10 {
        %a = affine.load %A[%i, %k] : memref<3x5xf32>
        %b = affine.load %B[%j, %k] {tag} : memref<10x5xf32> loc("b") // A column.
        %c = affine.load %C[%i, %j] : memref<3x10xf32>
        %p = arith.mulf %a, %b : f32
        %s = arith.addf %c, %p : f32
        affine.store %s, %C[%i, %j] : memref<3x10xf32>
      }
    }
  }
  return
}
// ===== line 3: Pack %B
// ===== steps: %i/%k interchange, %j tile=4, %i pack=%B,%j
// ===== steps: %i/%k interchange, %j tile=4, %i interchange, %i pack=%B,%j, %k carry, %j vectorize=4
