func.func @product(%A: memref<128x256xf32>, %B: memref<256x192xf32>, %C: memref<128x192xf32>) {
  linalg.matmul ins(%A, %B : memref<128x256xf32>, memref<256x192xf32>) outs(%C : memref<128x192xf32>)
  return
}
// -----
// The last term of each sum is lost.
func.func @product(%A: memref<128x256xf32>, %B: memref<256x192xf32>, %C: memref<128x192xf32>) {
  affine.parallel (%i, %j) = (0, 0) to (128, 192) step (1, 8) {
    %init = affine.vector_load %C[%i, %j] : memref<128x192xf32>, vector<8xf32>
    %sums = affine.for %k = 0 to 255 iter_args(%sum = %init) -> (vector<8xf32>) {
      %a = affine.load %A[%i, %k] : memref<128x256xf32>
      %as = vector.broadcast %a : f32 to vector<8xf32>
      %bs = affine.vector_load %B[%k, %j] : memref<256x192xf32>, vector<8xf32>
      %term = arith.mulf %as, %bs : vector<8xf32>
      %new = arith.addf %sum, %term : vector<8xf32>
      affine.yield %new : vector<8xf32>
    }
    affine.vector_store %sums, %C[%i, %j] : memref<128x192xf32>, vector<8xf32>
  }
  return
}
// ^ different: %C[0, 0] ends as -2.97581, not -2.57865
//   now, affine.parallel at line 3 is the first to leave other values, in %C
//   before, linalg.matmul at line 2 is the first to leave other values, in %C
