// MLIR cannot parse a list of subscripts or bounds that names %r twice.
func.func private @two() -> (index, index)
func.func @k(%A: memref<8x8xi32>, %B: memref<?xi32>, %C: memref<?xi32>) {
  %r:2 = func.call @two() : () -> (index, index)
  affine.for %i = 0 to min affine_map<()[s0, s1] -> (s0, s1)>()[%r#0, %r#1] {
    %a = affine.load %A[%i, %i] : memref<8x8xi32>
    affine.store %a, %B[%i] : memref<?xi32>
  }
  affine.for %i = 0 to 4 {
    %a = affine.load %B[%i + symbol(%r#1)] : memref<?xi32>
    affine.store %a, %C[%i] : memref<?xi32>
  }
  return
}
// ===== fix: fuse
// unchanged
// ===== line 5: Convert
// disabled: MLIR cannot parse a bound that names one op's results twice with #; name each
