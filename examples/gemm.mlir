// C = beta * C + A * B, in the order in which one writes it on paper.
func.func @gemm(%A: memref<512x512xf32> {llvm.noalias}, %B: memref<512x512xf32> {llvm.noalias},
                %C: memref<512x512xf32> {llvm.noalias}, %beta: f32) {
  affine.for %i = 0 to 512 {
    affine.for %j = 0 to 512 {
      // Scale the old value.
      %old = affine.load %C[%i, %j] : memref<512x512xf32>
      %scaled = arith.mulf %old, %beta : f32
      affine.store %scaled, %C[%i, %j] : memref<512x512xf32>
      // Add one row of A times one column of B.
      affine.for %k = 0 to 512 {
        %a = affine.load %A[%i, %k] : memref<512x512xf32>
        %b = affine.load %B[%k, %j] : memref<512x512xf32>
        %c = affine.load %C[%i, %j] : memref<512x512xf32>
        %product = arith.mulf %a, %b : f32
        %sum = arith.addf %c, %product : f32
        affine.store %sum, %C[%i, %j] : memref<512x512xf32>
      }
    }
  }
  return
}
