// A buffer that broken code mentions is left alone; the error says all there is to say.
#tiles = affine_map<(i) -> (i floordiv 4, i mod 4)>
func.func private @g(memref<8xf32, #tiles>)
func.func @f() {
  %a = memref.alloc() : memref<8xf32, #tiles>
  %b = memref.alloc() : memref<8xf32, #tiles>
  %free = memref.alloc() : memref<8xf32, #tiles>
//| normalizable-memref at %free: %free can be normalized to memref<2x4xf32>: [i] goes to [i floordiv 4, i mod 4]; no padding
  %v = affine.load %a[0 +] : memref<8xf32, #tiles>
  %w = affine.load %b[0, 0] : memref<8xf32, #tiles>
  call @g( : (memref<8xf32, #tiles>) -> ()
  return
}
"func.func"() <{function_type = (memref<8xf32, #tiles>) -> (), sym_name = "h"}> ({
^bb0(: memref<8xf32, #tiles>):
  "func.return"() : () -> ()
}) : () -> ()
