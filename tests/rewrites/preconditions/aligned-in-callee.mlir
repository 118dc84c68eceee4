// The callee counts on the alignment of the temporary.
// set: assume-distinct-arguments = true
func.func private @copy4(%m: memref<4xf32>, %out: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %v = vector.load %m[%c0] {alignment = 16 : i64} : memref<4xf32>, vector<4xf32>
  vector.store %v, %out[%c0] : memref<4xf32>, vector<4xf32>
  return
}
func.func @f(%bytes: memref<32xi8>, %out: memref<4xf32>) {
  %c4 = arith.constant 4 : index
  %field = memref.view %bytes[%c4][] : memref<32xi8> to memref<4xf32>
  %t = memref.alloc() {alignment = 16 : i64} : memref<4xf32>
  memref.copy %field, %t : memref<4xf32> to memref<4xf32>
  func.call @copy4(%t, %out) : (memref<4xf32>, memref<4xf32>) -> ()
  memref.dealloc %t : memref<4xf32>
  return
}
// ===== fix: forward
// unchanged
