func @f(%m: memref<11xf32>, %axis: index) -> index {
  %size = affine.apply affine_map<() -> (6)>()
  return %size : index
}
