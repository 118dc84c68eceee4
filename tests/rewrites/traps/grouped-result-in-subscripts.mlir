// MLIR cannot parse `%A[%r#1, %r#1]`.
func.func private @two() -> (index, index)
func.func @k(%A: memref<8x8xi32>, %S: memref<index>) -> i32 {
  %r:2 = func.call @two() : () -> (index, index)
  affine.store %r#1, %S[] : memref<index>
  %m = affine.load %S[] : memref<index>
  %a = affine.load %A[%m, %m] : memref<8x8xi32>
  return %a : i32
}
// ===== fix: forward
// unchanged
