// set: pure-ops = ["dsp.sat*"]
func.func @f(%a: memref<8xi32>) {
  %first = affine.load %a[0] : memref<8xi32>
  %s = "dsp.saturate"(%first) : (i32) -> i32
  %second = affine.load %a[0] : memref<8xi32>
  // ^ redundant-load: %a[0] was already loaded as %first at line 3, and has not changed
  "dsp.flush"() : () -> ()
  %third = affine.load %a[0] : memref<8xi32>
  return
}
