// A `map` means nothing on a `memref.load`, which reads cell 0 here.
// set: assume-distinct-arguments = true
func.func @kernel(%A: memref<4xi32>, %x: i32) -> i32 {
  %c0 = arith.constant 0 : index
  affine.store %x, %A[1] : memref<4xi32>
  %v = "memref.load"(%A, %c0) {map = affine_map<(d0) -> (d0 + 1)>} : (memref<4xi32>, index) -> i32
  return %v : i32
}
// ===== fix: forward
// unchanged
