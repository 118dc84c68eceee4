func.func @f(%in: memref<3x70xf32>) -> memref<2x3x64xf16> {
  %a = memref.alloc() {alignment = 4096 : i64} : memref<2x3x64xf16>
  "zlow.stick"(%in, %a) {layout = "2D"} : (memref<3x70xf32>, memref<2x3x64xf16>) -> ()
  %b = "zlow.dummy"(%a) : (memref<2x3x64xf16>) -> memref<2x3x64xf16>
  return %b : memref<2x3x64xf16>
}
"zlow.entry_point"() {func = @f} : () -> ()
