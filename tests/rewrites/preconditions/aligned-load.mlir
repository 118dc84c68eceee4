// A load that promises an alignment is not sent to a buffer that may lack it.
// set: assume-distinct-arguments = true
func.func @kernel(%a: memref<8xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %t = memref.alloc() {alignment = 64} : memref<8xf32>
  memref.copy %a, %t : memref<8xf32> to memref<8xf32>
  %x = memref.load %t[%c0] {alignment = 16} : memref<8xf32>
  return %x : f32
}
// ===== fix: forward
// unchanged
