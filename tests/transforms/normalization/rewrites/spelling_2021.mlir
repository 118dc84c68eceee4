#flip = affine_map<(d0, d1) -> (d1, d0)>
func @f(%m: memref<?x8xf32, #flip>, %axis: index) -> (index, index) {
  %c0 = constant 0 : index
  %rows = memref.dim %m, %c0 : memref<?x8xf32, #flip>
  %size = memref.dim %m, %axis : memref<?x8xf32, #flip>
  return %rows, %size : index, index
}
