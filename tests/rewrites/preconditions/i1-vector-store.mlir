// A vector of i1 writes one bit for each lane, and so overwrites no scalar store here.
// set: assume-distinct-arguments = true
func.func @f(%A: memref<8xi1>) -> i1 {
  %x = arith.constant true
  %y = arith.constant false
  %v = vector.broadcast %x : i1 to vector<8xi1>
  affine.store %y, %A[5] : memref<8xi1>
  affine.store %y, %A[4] : memref<8xi1>
  affine.store %x, %A[3] : memref<8xi1>
  affine.store %x, %A[2] : memref<8xi1>
  affine.vector_store %v, %A[0] : memref<8xi1>, vector<8xi1>
  return %x : i1
}
// ===== fix: forward
// unchanged
