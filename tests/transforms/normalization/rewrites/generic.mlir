#tiles = affine_map<(d0) -> (d0 floordiv 4, d0 mod 4)>
#next = affine_map<(d0) -> (d0 + 1)>
"func.func"() <{function_type = (memref<6xf32, #tiles>, index) -> memref<?xf32, #tiles>, sym_name = "f"}> ({
^bb0(%in: memref<6xf32, #tiles>, %n: index):
  %out = "memref.alloc"(%n) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?xf32, #tiles>
  %v = "affine.load"(%in, %n) <{map = #next}> : (memref<6xf32, #tiles>, index) -> f32
  "memref.store"(%v, %out, %n) : (f32, memref<?xf32, #tiles>, index) -> ()
  "func.return"(%out) : (memref<?xf32, #tiles>) -> ()
}) : () -> ()
