#stick = affine_map<(i) -> (i floordiv 64, i mod 64)>
func.func @f() {
  %made = zlow.make : memref<70xf16, #stick>
  zlow.use %made : memref<70xf16, #stick>
  return
}
