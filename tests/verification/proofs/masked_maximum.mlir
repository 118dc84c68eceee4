// MLIR 22 takes a lane that is masked off for a number next to 0, so this is not -7.
func.func @f(%A: memref<4xf32>, %n: index) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %acc = arith.constant -50.0 : f32
  %v = arith.constant dense<-7.0> : vector<4xf32>
  %m = vector.create_mask %c1 : vector<4xi1>
  %r = vector.mask %m { vector.reduction <maximumf>, %v, %acc : vector<4xf32> into f32 } : vector<4xi1> -> f32
  %x = arith.constant -7.0 : f32
  %s = arith.maximumf %acc, %x : f32
  return %r : f32
}
// -----
// replace: return %r => return %s
// ^ unknown
