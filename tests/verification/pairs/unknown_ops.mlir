func.func @f(%buffer: memref<f32>, %x: f32) -> f32 {
  affine.store %x, %buffer[] : memref<f32>
  "npu.poke"(%buffer) : (memref<f32>) -> ()
  %y = affine.load %buffer[] : memref<f32>
  return %y : f32
}
// -----
// replace: return %y => %unused = arith.negf %y : f32 return %y
// ^ equivalent: proven for all inputs
// -----
// replace: return %y => return %x
// ^ unknown: there is no proof for the result: an input may be left where affine.load at line 4 gave a value before
//   npu.poke at line 3 may read and write any argument or global
//   runs cannot settle it: npu.poke at line 3 of the first version is not modelled
