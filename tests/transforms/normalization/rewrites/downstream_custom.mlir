#stick = affine_map<(r, c) -> (c floordiv 64, r, c mod 64)>
func.func @f(%a: memref<3x70xf16, #stick>, %b: memref<3x70xf16, #stick>) -> f16 {
  %sum = zlow.add %a, %b : memref<3x70xf16, #stick>
  %positive = zlow.relu %sum : memref<3x70xf16, #stick>
  %same = zlow.same %positive
  %v = affine.load %same[2, 69] : memref<3x70xf16, #stick>
  return %v : f16
}
