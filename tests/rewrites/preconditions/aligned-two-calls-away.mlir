// A callee of the callee assumes the alignment. A home that has as much can stand in.
// set: assume-distinct-arguments = true
func.func private @first(%m: memref<4xf32>) -> f32 {
  %aligned = memref.assume_alignment %m, 32 : memref<4xf32>
  %v = affine.load %aligned[0] : memref<4xf32>
  return %v : f32
}
func.func private @relay(%m: memref<4xf32>) -> f32 {
  %v = func.call @first(%m) : (memref<4xf32>) -> f32
  return %v : f32
}
func.func @kernel(%a: memref<4xf32>) -> (f32, f32) {
  %t = memref.alloc() {alignment = 32} : memref<4xf32>
  memref.copy %a, %t : memref<4xf32> to memref<4xf32>
  %x = func.call @relay(%t) : (memref<4xf32>) -> f32
  %u = memref.alloc() {alignment = 32} : memref<4xf32>
  memref.copy %t, %u : memref<4xf32> to memref<4xf32>
  %y = func.call @relay(%u) : (memref<4xf32>) -> f32
  return %x, %y : f32, f32
}
// ===== fix: forward
// A callee of the callee assumes the alignment. A home that has as much can stand in.
// set: assume-distinct-arguments = true
func.func private @first(%m: memref<4xf32>) -> f32 {
  %aligned = memref.assume_alignment %m, 32 : memref<4xf32>
  %v = affine.load %aligned[0] : memref<4xf32>
  return %v : f32
}
func.func private @relay(%m: memref<4xf32>) -> f32 {
  %v = func.call @first(%m) : (memref<4xf32>) -> f32
  return %v : f32
}
func.func @kernel(%a: memref<4xf32>) -> (f32, f32) {
  %t = memref.alloc() {alignment = 32} : memref<4xf32>
  memref.copy %a, %t : memref<4xf32> to memref<4xf32>
  %x = func.call @relay(%t) : (memref<4xf32>) -> f32
  %y = func.call @relay(%t) : (memref<4xf32>) -> f32
  return %x, %y : f32, f32
}
