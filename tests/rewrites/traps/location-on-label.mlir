// The colons of a location do not end the label.
func.func @kernel(%A: memref<8xi32>, %z: i32) {
  "affine.for"() <{lowerBoundMap = affine_map<() -> (0)>, operandSegmentSizes = array<i32: 0, 0, 0>, step = 1 : index, upperBoundMap = affine_map<() -> (8)>}> ({
  ^bb0(%i: index loc(callsite("f"("a.c":1:2) at "b.c":3:4))): // note: the counter
    affine.store %z, %A[%i] : memref<8xi32>
    affine.yield
  }) : () -> ()
  return
}
// ===== line 3: Convert
// refactor.rewrite: Convert to affine.parallel
// The colons of a location do not end the label.
func.func @kernel(%A: memref<8xi32>, %z: i32) {
  affine.parallel (%i) = (0) to (8) { // note: the counter
    affine.store %z, %A[%i] : memref<8xi32>
    affine.yield
  }
  return
}
