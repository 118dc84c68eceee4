// An opaque access keeps its subscripts when the loop around it is rewritten.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<8xf32>, %B: memref<4xf32>) {
  affine.for %i = 0 to 4 {
    %v = affine.load %A[%i * 2] {nontemporal = true} : memref<8xf32>
    affine.store %v, %B[%i] : memref<4xf32>
  }
  return
}
// ===== steps: 4 unroll=2
// Unroll %i by 2
// An opaque access keeps its subscripts when the loop around it is rewritten.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<8xf32>, %B: memref<4xf32>) {
  affine.for %i = 0 to 4 step 2 {
    %v = affine.load %A[%i * 2] {nontemporal = true} : memref<8xf32>
    affine.store %v, %B[%i] : memref<4xf32>
    %i_1 = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %v_1 = affine.load %A[%i_1 * 2] {nontemporal = true} : memref<8xf32>
    affine.store %v_1, %B[%i + 1] : memref<4xf32>
  }
  return
}
