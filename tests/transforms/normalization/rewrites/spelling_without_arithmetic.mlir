func @f(%m: memref<6xf32, affine_map<(d0) -> (d0 * 2)>>, %axis: index) -> index {
  %size = memref.dim %m, %axis : memref<6xf32, affine_map<(d0) -> (d0 * 2)>>
  return %size : index
}
