// The one call in this file does not settle the size, since others may call the function too.
#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func private @for_c(%m: memref<?xf32, #tiles>) -> index attributes {llvm.emit_c_interface} {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xf32, #tiles>
//| non-normalizable-op at memref.dim: memref.dim keeps %m from being normalized: the new shape would not show that size, and no value here holds it; pass the size along as an index
//|   line 16: %a keeps its layout
  return %n : index
}
func.func private @exported(%m: memref<?xf32, #tiles>) -> index {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xf32, #tiles>
//| non-normalizable-op at memref.dim: memref.dim keeps %m from being normalized: the new shape would not show that size, and no value here holds it; pass the size along as an index
//|   line 17: %b keeps its layout
  return %n : index
}
"zlow.entry_point"() {func = @exported} : () -> ()
func.func @main() {
  %c6 = arith.constant 6 : index
  %a = memref.alloc(%c6) : memref<?xf32, #tiles>
//| normalization-blocked at %a: %a cannot be normalized: it is passed to @for_c (line 18), where memref.dim asks it for a size that would be lost (line 5)
//|   line 18: %a is passed to @for_c
//|   line 5: memref.dim asks %m for a size that would be lost
  %b = memref.alloc(%c6) : memref<?xf32, #tiles>
//| normalization-blocked at %b: %b cannot be normalized: it is passed to @exported (line 19), where memref.dim asks it for a size that would be lost (line 10)
//|   line 19: %b is passed to @exported
//|   line 10: memref.dim asks %m for a size that would be lost
  %0 = func.call @for_c(%a) : (memref<?xf32, #tiles>) -> index
  %1 = func.call @exported(%b) : (memref<?xf32, #tiles>) -> index
  return
}
