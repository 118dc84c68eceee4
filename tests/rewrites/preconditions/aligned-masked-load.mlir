// An op that is read loosely may promise an alignment too.
// set: assume-distinct-arguments = true
func.func @f(%a: memref<8xf32>, %mask: vector<4xi1>, %else: vector<4xf32>) -> vector<4xf32> {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() {alignment = 64} : memref<8xf32>
  memref.copy %a, %t : memref<8xf32> to memref<8xf32>
  %v = vector.maskedload %t[%c0], %mask, %else {alignment = 16 : i64}
    : memref<8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  return %v : vector<4xf32>
}
// ===== fix: forward
// unchanged
