// This is what `-convert-math-to-libm` does where the function is declared already.
func.func private @expf(f32) -> f32
func.func @f(%x: f32) -> f32 {
  %a = func.call @expf(%x) : (f32) -> f32
  %b = math.exp %a : f32
  return %b : f32
}
// -----
// replace: math.exp %a : f32 => func.call @expf(%a) : (f32) -> f32
// =====
// An unknown op may write a buffer that it finds in a memref of memrefs.
func.func @f() -> f32 {
  %zero = arith.constant 0.0 : f32
  %one = arith.constant 1.0 : f32
  %cell = memref.alloc() : memref<f32>
  %pointer = memref.alloca() : memref<memref<f32>>
  memref.store %one, %cell[] : memref<f32>
  memref.store %cell, %pointer[] : memref<memref<f32>>
  "my.clear"(%pointer) : (memref<memref<f32>>) -> ()
  %r = memref.load %cell[] : memref<f32>
  return %r : f32
}
// -----
// replace: "my.clear"(%pointer) : (memref<memref<f32>>) -> () => memref.store %zero, %cell[] : memref<f32>
