!tiled = memref<8xf32, affine_map<(i) -> (i floordiv 4, i mod 4)>>
!both = (!tiled, f32, !tiled) -> !tiled
"func.func"() <{function_type = !both, sym_name = "f"}> ({
^bb0(%a: !tiled, %x: f32, %b: !tiled):
  affine.store %x, %b[5] : !tiled
  "func.return"(%a) : (!tiled) -> ()
}) : () -> ()
"func.func"() <{function_type = !both, sym_name = "far", sym_visibility = "private"}> ({
}) : () -> ()
