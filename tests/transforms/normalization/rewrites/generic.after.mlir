"func.func"() <{function_type = (memref<2x4xf32>, index) -> memref<?x4xf32>, sym_name = "f"}> ({
^bb0(%in: memref<2x4xf32>, %n: index):
  %out_size0 = "affine.apply"(%n) <{map = affine_map<(d0) -> (d0 ceildiv 4)>}> : (index) -> index
  %out = "memref.alloc"(%out_size0) <{operandSegmentSizes = array<i32: 1, 0>}> : (index) -> memref<?x4xf32>
  %v = "affine.load"(%in, %n) <{map = affine_map<(d0) -> ((d0 + 1) floordiv 4, (d0 + 1) mod 4)>}> : (memref<2x4xf32>, index) -> f32
  %n_tile = "affine.apply"(%n) {map = affine_map<(d0) -> (d0 floordiv 4)>} : (index) -> index
  %n_in_tile = "affine.apply"(%n) {map = affine_map<(d0) -> (d0 mod 4)>} : (index) -> index
  "memref.store"(%v, %out, %n_tile, %n_in_tile) : (f32, memref<?x4xf32>, index, index) -> ()
  "func.return"(%out) : (memref<?x4xf32>) -> ()
}) : () -> ()
