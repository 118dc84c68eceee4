// The distance between the lanes of a hash wraps, as the hash does.
func.func @f(%A: memref<8xi64>) {
  %k = arith.constant 1099511627775 : index
  affine.for %i = 0 to 8 {
    %h = arith.muli %i, %k : index
    %g = arith.muli %h, %k : index
    %v = arith.index_cast %g : index to i64
    affine.store %v, %A[%i] : memref<8xi64>
  }
  return
}
// ===== steps: %i vectorize=4
// Vectorize %i with 4 lanes
// The distance between the lanes of a hash wraps, as the hash does.
func.func @f(%A: memref<8xi64>) {
  %k = arith.constant 1099511627775 : index
  affine.for %i = 0 to 8 step 4 {
    %h = arith.muli %i, %k : index
    %g = arith.muli %h, %k : index
    %g_first = vector.broadcast %g : index to vector<4xindex>
    %offsets = arith.constant dense<[0, -2199023255551, -4398046511102, -6597069766653]> : vector<4xindex>
    %g_vec = arith.addi %g_first, %offsets : vector<4xindex>
    %v = arith.index_cast %g_vec : vector<4xindex> to vector<4xi64>
    affine.vector_store %v, %A[%i] : memref<8xi64>, vector<4xi64>
  }
  return
}
