#same = affine_map<(d0) -> (d0)>
"builtin.module"() ({
  "func.func"() <{function_type = (memref<8xf32>, f32) -> f32, sym_name = "scale"}> ({
  ^bb0(%data: memref<8xf32>, %by: f32):
    %zero = "arith.constant"() <{value = 0.0 : f32}> : () -> f32
    %sum = "affine.for"(%zero) <{lowerBoundMap = affine_map<() -> (0)>, operandSegmentSizes = array<i32: 0, 0, 1>, step = 1 : index, upperBoundMap = affine_map<() -> (8)>}> ({
    ^bb0(%i: index, %sofar: f32):
      %v = "affine.load"(%data, %i) <{map = #same}> : (memref<8xf32>, index) -> f32
      %w = "arith.mulf"(%v, %by) : (f32, f32) -> f32 loc(#here)
      "affine.store"(%w, %data, %i) <{map = #same}> : (f32, memref<8xf32>, index) -> ()
      "affine.yield"(%w) : (f32) -> ()
    }) : (f32) -> f32
    "func.return"(%sum) : (f32) -> ()
  }) : () -> ()
}) : () -> ()
#here = loc("scale.c":3:12)
