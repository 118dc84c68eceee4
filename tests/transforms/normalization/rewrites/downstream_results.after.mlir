func.func @f() {
  %made = zlow.make : memref<2x64xf16>
  zlow.use %made : memref<2x64xf16>
  return
}
