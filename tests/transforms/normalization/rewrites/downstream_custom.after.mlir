func.func @f(%a: memref<2x3x64xf16>, %b: memref<2x3x64xf16>) -> f16 {
  %sum = zlow.add %a, %b : memref<2x3x64xf16>
  %positive = zlow.relu %sum : memref<2x3x64xf16>
  %same = zlow.same %positive
  %v = affine.load %same[1, 2, 5] : memref<2x3x64xf16>
  return %v : f16
}
