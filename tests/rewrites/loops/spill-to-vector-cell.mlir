func.func @f(%A: memref<8xvector<4xf32>>, %x: vector<4xf32>, %k: index) {
  %r = affine.for %i = 0 to 8 iter_args(%sum = %x) -> (vector<4xf32>) {
    %next = arith.addf %sum, %x : vector<4xf32>
    affine.yield %next : vector<4xf32>
  }
  vector.store %r, %A[%k] : memref<8xvector<4xf32>>, vector<4xf32>
  return
}
// ===== steps: %i spill
// Spill %sum from iter_args to %A
func.func @f(%A: memref<8xvector<4xf32>>, %x: vector<4xf32>, %k: index) {
  affine.store %x, %A[symbol(%k)] : memref<8xvector<4xf32>>
  affine.for %i = 0 to 8 {
    %sum = affine.load %A[symbol(%k)] : memref<8xvector<4xf32>>
    %next = arith.addf %sum, %x : vector<4xf32>
    affine.store %next, %A[symbol(%k)] : memref<8xvector<4xf32>>
  }
  return
}
