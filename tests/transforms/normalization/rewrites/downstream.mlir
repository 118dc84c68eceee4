#stick = affine_map<(r, c) -> (c floordiv 64, r, c mod 64)>
func.func @f(%in: memref<3x70xf32>) -> memref<3x70xf16, #stick> {
  %a = memref.alloc() {alignment = 4096 : i64} : memref<3x70xf16, #stick>
  "zlow.stick"(%in, %a) {layout = "2D"} : (memref<3x70xf32>, memref<3x70xf16, #stick>) -> ()
  %b = "zlow.dummy"(%a) : (memref<3x70xf16, #stick>) -> memref<3x70xf16, #stick>
  return %b : memref<3x70xf16, #stick>
}
"zlow.entry_point"() {func = @f} : () -> ()
