// The vector packs its four lanes into two bytes, so cell 3 is not overwritten.
// set: assume-distinct-arguments = true
func.func @f(%A: memref<8xi4>, %v: vector<4xi4>, %x: i4) {
  affine.store %x, %A[3] : memref<8xi4>
  affine.vector_store %v, %A[0] : memref<8xi4>, vector<4xi4>
  return
}
// ===== fix: forward
// unchanged
