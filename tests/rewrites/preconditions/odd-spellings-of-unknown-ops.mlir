// An op may write %A without naming it, whatever its name is and whatever stands before it.
func.func private @outside()
func.func @after_a_label(%A: memref<1xi32>, %x: i32) -> i32 {
  affine.store %x, %A[0] : memref<1xi32>
  scf.execute_region {
    cf.br ^next
  ^next:func.call @outside() : () -> ()
    scf.yield
  }
  %v = affine.load %A[0] : memref<1xi32>
  return %v : i32
}
func.func @named_like_a_keyword(%A: memref<1xi32>, %x: i32) -> i32 {
  affine.store %x, %A[0] : memref<1xi32>
  "step"() : () -> ()
  %v = affine.load %A[0] : memref<1xi32>
  return %v : i32
}
func.func @named_with_a_digit(%A: memref<1xi32>, %x: i32) -> i32 {
  affine.store %x, %A[0] : memref<1xi32>
  "3d.flush"() : () -> ()
  %v = affine.load %A[0] : memref<1xi32>
  return %v : i32
}
// ===== fix: forward
// unchanged
